(** Active groups and tail misses, from the sample space: T1 to T3 and F5. *)

From Tailmiss Require Export Draws.
From Tailmiss Require Import Statements.

Definition curve (mu tau : R) (N : nat) : R := (1 - tau) ^ N - (1 - mu) ^ N - (mu - tau) ^ N.

Lemma curve_is_mixed_sum mu tau N : (1 <= N)%nat -> mixed_sum N (mu - tau) (1 - mu) (fun _ => 1) = curve mu tau N.
Proof. intros; rewrite mixed_theorem by assumption; unfold curve; do 3 f_equal; ring. Qed.

Section Policy.
Context {K : nat} {p : nat -> R} {correct rare : nat -> bool}.
Hypothesis policy : distribution K p.
Hypothesis inside : subset rare correct.
Let mu := mass K p correct.
Let tau := mass K p rare.

Lemma mean_over_tail_misses N f :
  (1 <= N)%nat ->
  mean K p N (fun g => ind (tail_miss correct rare g) * f (count correct g)) = mixed_sum N (mu - tau) (1 - mu) f.
Proof.
  intros some; set (if_mixed k w := ind ((0 <? k) && (0 <? w)) * f k).
  rewrite (mean_ext _ _ (fun g => ind (negb (has rare g)) * if_mixed (count correct g) (count (others correct) g))).
  - rewrite mean_by_count, (mass_without _ _ inside), (mass_ext (fun a => others correct a && _) (others correct)).
    + rewrite mass_others, binomial_sum_ends by assumption; unfold if_mixed; rewrite andb_false_r.
      cbn [Nat.ltb Nat.leb andb ind]; rewrite !Rmult_0_l, !Rmult_0_r, Rplus_0_l, Rplus_0_r.
      apply sum_ext; intros [|k] range; [lia|].
      destruct (N - S k)%nat eqn:rest; [lia | fold mu tau; simpl; ring].
    + intros a; specialize (inside a); unfold others.
      destruct (rare a); [now rewrite inside | apply andb_true_r].
  - intros g _; unfold if_mixed, tail_miss, active; fold (others correct); rewrite <- !has_count.
    destruct (has correct g && has (others correct) g), (has rare g); simpl; ring.
Qed.

(** Lemma 3.1. *)
Lemma chance_of_tail_miss N : (1 <= N)%nat -> chance K p N (tail_miss correct rare) = curve mu tau N.
Proof.
  intros; rewrite <- curve_is_mixed_sum, <- mean_over_tail_misses by assumption.
  apply mean_ext; intros; ring.
Qed.

End Policy.

Lemma chance_of_active {K p} correct N :
  distribution K p -> (1 <= N)%nat -> chance K p N (active correct) = curve (mass K p correct) 0 N.
Proof.
  intros; rewrite <- (@mass_nothing K p), <- chance_of_tail_miss by easy.
  apply mean_ext; intros; unfold tail_miss; now rewrite has_nothing, andb_true_r.
Qed.

Theorem T1 : Statements.T1.
Proof.
  split; [|intros; exists 3%nat, example, first_two, 2%nat; example_meets_all].
  intros K p correct N; open_claim; intros (some & policy & _); split; [|exact I].
  unfold Pr_active; rewrite chance_of_active by assumption.
  unfold curve; now rewrite !Rminus_0_r, pow1.
Qed.

Theorem T2 : Statements.T2.
Proof.
  split; [|intros; exists 3%nat, example, first_two, only_first, 2%nat; example_meets_all].
  intros K p correct rare N; open_claim; intros (some & policy & inside & _); split; [|exact I].
  now apply chance_of_tail_miss.
Qed.

Lemma common_mass mu tau k : mu <> 0 -> (mu - tau) ^ k = (1 - tau / mu) ^ k * mu ^ k.
Proof. intros; rewrite <- Rpow_mult_distr; f_equal; now field. Qed.

Theorem T3 : Statements.T3.
Proof.
  split; [|intros; exists 2%nat, (1 / 2), (1 / 4); example_meets_all].
  intros N mu tau; open_claim; intros (some & _ & _ & _ & positive); split; [|routine].
  change (P N) with (curve mu tau N); rewrite <- curve_is_mixed_sum by assumption.
  apply sum_ext; intros; rewrite common_mass by lra; unfold rho; ring.
Qed.

Lemma wrong_share_positive N k : (1 <= k <= N - 1)%nat -> 0 < 1 - INR k / INR N.
Proof.
  intros; assert (0 < INR k < INR N) by (split; [apply lt_0_INR | apply lt_INR]; lia).
  replace (1 - INR k / INR N) with ((INR N - INR k) / INR N) by (field; lra).
  apply Rdiv_lt_0_compat; lra.
Qed.

Lemma mixed_sum_of_wrong_share N a b :
  (1 <= N)%nat -> mixed_sum N a b (fun k => 1 - INR k / INR N) = b * ((a + b) ^ (N - 1) - b ^ (N - 1)).
Proof.
  intros some; assert (INR N <> 0) by routine.
  transitivity (/ INR N * mixed_sum N a b (fun k => INR (N - k))).
  - unfold mixed_sum; gather; apply sum_ext; intros; rewrite minus_INR by lia; now field.
  - generalize (binomial_sum_ends N a b (fun _ w => INR w) some).
    destruct N as [|n]; [lia|]; replace (S n - 1)%nat with n by lia.
    rewrite binomial_sum_of_others; change (INR 0) with 0; cbn [pow]; intros whole.
    apply Rmult_eq_reg_l with (INR (S n)); [|assumption].
    rewrite <- Rmult_assoc, Rinv_r by assumption; lra.
Qed.

Theorem F5 : Statements.F5.
Proof.
  split; [|intros; exists 3%nat, example, first_two, only_first, 2%nat, 1; example_meets_all].
  intros K p correct rare N gamma; open_claim; intros (some & _ & policy & inside & _ & _ & _ & positive & _).
  assert (by_count : forall power,
    E_g_tail_miss power = mixed_sum N (mu - tau) (1 - mu) (fun k => Rpower (1 - INR k / INR N) power)).
  { intros; unfold mu, tau; rewrite <- mean_over_tail_misses by assumption.
    apply mean_ext; intros g size; unfold focal_weight; now rewrite size. }
  rewrite !by_count; conjuncts; try routine; [..|apply wrong_share_positive].
  - apply sum_ext; intros; rewrite common_mass by lra; unfold rho; ring.
  - fold (curve mu tau N); rewrite <- curve_is_mixed_sum by assumption.
    apply sum_ext; intros; rewrite Rpower_O; auto using wrong_share_positive.
  - replace (1 - tau) with (mu - tau + (1 - mu)) by ring; rewrite <- mixed_sum_of_wrong_share by assumption.
    apply sum_ext; intros; rewrite Rpower_1; auto using wrong_share_positive.
Qed.
