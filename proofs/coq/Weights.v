(** The weight that a rule puts on a prompt's gradient: F4 and F8. *)

From Tailmiss Require Import Updates LargeGroups Statements.

Lemma choose_next n k : choose n (S k) * INR (S k) = choose n k * (INR n - INR k).
Proof.
  revert k; induction n as [|n IH]; intros [|k]; rewrite ?choose_one, ?choose_none; try (simpl; ring).
  generalize (IH k) (IH (S k)); rewrite !S_INR; cbn [choose]; lra.
Qed.

(** One other draw becomes a hit. *)
Lemma binomial_sum_exchange n a b F :
  a * binomial_sum n a b (fun k w => INR w / INR (S k) * F (S k))
    = b * (binomial_sum n a b (fun k _ => F k) - b ^ n * F 0%nat).
Proof.
  unfold binomial_sum; destruct n as [|n]; [rewrite !sum_one; simpl; field|].
  rewrite (sum_first 0 _ (fun k => _ * F k)), sum_shift, sum_last, Nat.sub_diag, choose_none, Nat.sub_0_r by lia.
  transitivity (b * sum 0 n (fun k => choose (S n) (S k) * a ^ S k * b ^ (S n - S k) * F (S k))); [|ring].
  change (INR 0) with 0; unfold Rdiv; rewrite !Rmult_0_l, Rmult_0_r, Rplus_0_r; gather; apply sum_ext; intros k range.
  assert (INR (S k) <> 0) by routine.
  replace (choose (S n) (S k)) with (choose (S n) k * (INR (S n) - INR k) / INR (S k))
    by (rewrite <- choose_next; now field).
  rewrite minus_INR by lia; replace (S n - k)%nat with (S (S n - S k)) by lia; cbn [pow]; now field.
Qed.

Lemma mean_update {K p} correct score n A :
  distribution K p -> sum 1 K (fun a => p a * score a) = 0 ->
  let mu := mass K p correct in
  mean K p (S n) (update correct A score)
    = mass K (fun a => p a * score a) correct * binomial_sum n mu (1 - mu) (fun k _ => A true (S k) - A false k).
Proof.
  intros policy mean_score mu.
  set (slope := mass K (fun a => p a * score a) correct).
  set (on side a := ind (Bool.eqb (correct a) side) * score a).
  assert (supported : forall side a, correct a <> side -> on side a = 0).
  { intros side a; unfold on; destruct (correct a), side; simpl; easy || (intros; ring). }
  assert (of_correct : sum 1 K (fun a => p a * on true a) = slope).
  { apply sum_ext; intros a _; unfold on; destruct (correct a); simpl; ring. }
  assert (of_wrong : sum 1 K (fun a => p a * on false a) = 0 - slope).
  { rewrite <- mean_score; unfold slope, mass, on; gather; apply sum_ext; intros a _; destruct (correct a); simpl;
      ring. }
  rewrite (mean_ext _ _ (fun g => / INR (S n) * (over_group (on true) g * A true (count correct g)
                                                 + over_group (on false) g * A false (count correct g)))).
  - rewrite mean_times, mean_plus, (mean_over_side _ true), (mean_over_side _ false), of_correct, of_wrong
      by apply supported.
    rewrite (binomial_sum_linear _ _ _ 1 (-1) (fun k _ => A true (S k)) (fun k _ => A false k)) by (intros; ring).
    unfold mu; rewrite <- !(mean_of_count policy); cbn [Nat.b2n Nat.add]; field; routine.
  - intros g size; unfold update; rewrite size.
    rewrite (over_group_linear (A true (count correct g)) (A false (count correct g)) (on true) (on false)).
    + unfold Rdiv; ring.
    + intros a; unfold on; destruct (correct a); simpl; ring.
Qed.

Section Policy.
Context {K : nat} {p : nat -> R} {correct : nat -> bool} {score : nat -> R}.
Hypothesis policy : distribution K p.
Hypothesis mean_score : sum 1 K (fun a => p a * score a) = 0.
Hypothesis moves : mass K (fun a => p a * score a) correct <> 0.
Let mu := mass K p correct.
Let weight := effective_weight K p correct score.

Lemma weight_of_rule n A : weight (S n) A = binomial_sum n mu (1 - mu) (fun k _ => A true (S k) - A false k).
Proof. unfold weight, effective_weight; rewrite mean_update by assumption; fold mu; now field. Qed.

Lemma weight_in_every_direction n A other :
  sum 1 K (fun a => p a * other a) = 0 ->
  mean K p (S n) (update correct A other) = mass K (fun a => p a * other a) correct * weight (S n) A.
Proof. intros; rewrite weight_of_rule; now apply mean_update. Qed.

Hypothesis both_sides : 0 < mu < 1.

Lemma weight_of_centred n A :
  A (S n) = 0 -> weight (S n) (centred (S n) A) = binomial_sum n mu (1 - mu) (fun k _ => A (S k)) / (1 - mu).
Proof.
  intros all_correct; rewrite weight_of_rule.
  rewrite (binomial_sum_linear _ _ _ 1 (-1) (fun k _ => A (S k)) (fun k _ => centred (S n) A false k))
    by (intros; simpl; ring).
  generalize (binomial_sum_exchange n mu (1 - mu) (centred (S n) A false)).
  replace (binomial_sum n mu (1 - mu) (fun k w => INR w / _ * _))
    with (-1 * binomial_sum n mu (1 - mu) (fun k _ => A (S k))).
  - replace (centred (S n) A false 0) with 0 by (unfold centred, Rdiv; change (INR 0) with 0; ring).
    intros exchange; apply Rmult_eq_reg_r with (1 - mu); [field_simplify|]; lra.
  - unfold binomial_sum, centred; gather; apply sum_ext; intros k [_ within].
    destruct (Nat.eq_dec k n) as [->|]; [rewrite all_correct; unfold Rdiv; ring|].
    assert (INR k < INR n) by (apply lt_INR; lia); generalize (pos_INR k); intros.
    rewrite minus_INR, !S_INR by assumption; field; lra.
Qed.

(** For an advantage that is the wrong share times a factor. *)
Lemma weight_by_factor n A factor :
  (forall X, A X = (1 - INR X / INR (S n)) * factor X) ->
  weight (S n) (centred (S n) A) = binomial_sum n mu (1 - mu) (fun k w => INR w / INR (S n) * factor (S k)) / (1 - mu).
Proof.
  intros each; generalize (pos_INR n); intros; rewrite weight_of_centred by (rewrite each, S_INR; field; lra).
  f_equal; apply sum_ext; intros k [_ within]; rewrite each, minus_INR, !S_INR by assumption; field; lra.
Qed.

Lemma weight_by_constant n A c :
  (forall X, A X = (1 - INR X / INR (S (S n))) * c) ->
    weight (S (S n)) (centred (S (S n)) A) = c * INR (S n) / INR (S (S n)).
Proof.
  intros each; rewrite (weight_by_factor _ _ _ each).
  rewrite (binomial_sum_linear _ _ _ (c / INR (S (S n))) 0 (fun _ w => INR w) (fun _ _ => 0))
    by (intros; unfold Rdiv; ring).
  rewrite binomial_sum_of_others; replace (mu + (1 - mu)) with 1 by ring; rewrite pow1; field; split; routine.
Qed.

Lemma weight_of_maxrl n :
  weight (S n) (centred (S n) (fun X => (1 - INR X / INR (S n)) * INR (S n) / INR X)) = (1 - (1 - mu) ^ n) / mu.
Proof.
  rewrite (weight_by_factor _ _ (fun X => INR (S n) / INR X)) by (intros; apply Rmult_assoc).
  rewrite (binomial_sum_ext _ _ _ _ (fun k w => INR w / INR (S k) * 1)) by (intros; field; split; routine).
  generalize (binomial_sum_exchange n mu (1 - mu) (fun _ => 1)); rewrite binomial_theorem.
  replace (mu + (1 - mu)) with 1 by ring; rewrite pow1; intros exchange; field_simplify_eq; lra.
Qed.

Section LargeGroup.
Variables gamma ddof : R.
Hypothesis focal : 0 <= gamma.
Hypothesis correction : 0 <= ddof <= 1.

(** The focal-weighted advantage of GRPO at the correct share x, without the correction to the deviation. *)
Let advantage x := Rpower (1 - x) gamma * ((1 - x) / sqrt (x * (1 - x))).

Lemma advantage_is_bounded n k : (k <= n)%nat -> Rabs (advantage (share n k)) <= sqrt (INR (S n)).
Proof.
  intros within; destruct (share_bounds n k within) as [least most]; set (x := share n k) in *; unfold advantage.
  destruct most as [mixed | ->];
    [|rewrite Rminus_eq_0; unfold Rdiv; rewrite Rmult_0_l, Rmult_0_r, Rabs_R0; apply sqrt_pos].
  assert (size : 0 < INR (S n)) by (apply lt_0_INR; lia).
  assert (1 <= x * INR (S n)) by (apply Rle_div_l; [assumption | lra]).
  assert (0 < x) by nra.
  assert (0 < Rpower (1 - x) gamma <= 1).
  { split; [apply exp_pos|]; apply Rle_trans with (Rpower 1 gamma); [apply Rle_Rpower_l; lra|].
    unfold Rpower; rewrite ln_1, Rmult_0_r, exp_0; lra. }
  assert (0 < sqrt (x * (1 - x))) by (apply sqrt_lt_R0; nra).
  assert (0 < (1 - x) / sqrt (x * (1 - x)) <= sqrt (INR (S n))); [|rewrite Rabs_right; nra].
  split; [apply Rdiv_lt_0_compat; lra | apply Rle_div_l; [assumption|]].
  rewrite <- sqrt_mult, <- (sqrt_square (1 - x)) at 1 by nra; apply sqrt_le_1_alt; nra.
Qed.

Definition focal_grpo (N X : nat) : R :=
  Rpower (1 - INR X / INR N) gamma
    * ((1 - INR X / INR N) * Rpower (INR N) (1 / 2) / Rpower ((INR N - INR X) / (INR N - ddof)) (1 / 2)
       / Rpower (INR X) (1 / 2)).

Lemma focal_grpo_by_share n k :
  (1 <= n)%nat -> (k <= n)%nat -> focal_grpo (S n) (S k) = sqrt (1 - ddof * / INR (S n)) * advantage (share n k).
Proof.
  intros some within; unfold focal_grpo, advantage.
  destruct (Nat.eq_dec k n) as [->|]; [unfold share, Rdiv; rewrite Rinv_r by routine; ring|].
  assert (1 <= INR (S k) < INR (S n)) by (split; [apply (le_INR 1) | apply lt_INR]; lia).
  fold (share n k); set (X := INR (S k)) in *; set (N := INR (S n)) in *; set (wrong := (N - X) / (N - ddof)).
  assert (0 < wrong) by (apply Rdiv_lt_0_compat; lra).
  assert (0 < 1 - ddof * / N) by (apply Rlt_Rminus, Rlt_div_l; lra).
  replace (share n k * (1 - share n k)) with (wrong * X * (1 - ddof * / N) / N)
    by (unfold share, wrong; fold X N; field; lra).
  replace (1 / 2) with (/ 2) by lra; rewrite !Rpower_sqrt, sqrt_div_alt, !sqrt_mult by nra.
  field; conjuncts; apply Rgt_not_eq, sqrt_lt_R0; lra.
Qed.

Lemma weight_in_large_groups :
  is_lim_seq (fun N => weight N (centred N (focal_grpo N))) (Rpower (1 - mu) gamma / Rpower ((1 - mu) * mu) (1 / 2)).
Proof.
  assert (0 < sqrt (mu * (1 - mu))) by (apply sqrt_lt_R0; nra).
  apply is_lim_seq_incr_1.
  apply (is_lim_seq_ext_loc (fun n =>
    sqrt (1 - ddof * / INR (S n)) * binomial_sum n mu (1 - mu) (fun k _ => advantage (share n k)) * / (1 - mu))).
  - exists 1%nat; intros n some; rewrite weight_of_centred.
    + unfold Rdiv, binomial_sum; f_equal; gather; apply sum_ext; intros; rewrite focal_grpo_by_share by lia; ring.
    + unfold focal_grpo, Rdiv; rewrite Rinv_r by routine; ring.
  - replace (Rpower (1 - mu) gamma / _) with (sqrt (1 - ddof * 0) * advantage mu * / (1 - mu)).
    + apply is_lim_seq_mult', is_lim_seq_const; apply is_lim_seq_mult'.
      * apply is_lim_seq_continuous; [apply continuity_pt_sqrt; lra|].
        apply is_lim_seq_minus', is_lim_seq_mult', inverse_size_vanishes; apply is_lim_seq_const.
      * apply (large_numbers mu both_sides advantage); [|exact advantage_is_bounded].
        apply derivable_continuous_pt, ex_derive_Reals_0; unfold advantage, Rpower; auto_derive.
        unfold Rminus in *; conjuncts; auto; nra.
    + replace (1 / 2) with (/ 2) by lra; rewrite Rpower_sqrt, (Rmult_comm _ mu), Rmult_0_r, Rminus_0_r, sqrt_1 by nra.
      unfold advantage; field; lra.
Qed.

End LargeGroup.
End Policy.

Definition example_score (a : nat) : R := if first_two a then 1 else -1.

Ltac with_example_score := unfold example_score, mass, sum, example; simpl; lra.

Lemma mixed_group N X ddof :
  (1 <= X < N)%nat -> 0 <= ddof <= 1 ->
  1 <= INR X < INR N /\ 0 < 1 - INR X / INR N /\ 0 < (INR N - INR X) / (INR N - ddof).
Proof.
  intros; assert (1 <= INR X < INR N) by (split; [apply (le_INR 1) | apply lt_INR]; lia).
  conjuncts; [lra | lra | apply Rlt_Rminus, Rlt_div_l | apply Rdiv_lt_0_compat]; lra.
Qed.

Theorem F8 : Statements.F8.
Proof.
  split.
  - intros K p correct score other A_plus A_minus N; open_claim.
    intros (some & policy & mean_score & mean_other & moves & _).
    destruct N as [|n]; [lia|]; conjuncts; try routine; [|now apply weight_in_every_direction].
    unfold w_mu; rewrite weight_of_rule by assumption; replace (S n - 1)%nat with n by lia.
    apply sum_ext; intros k _; fold mu; cbn [Nat.add Nat.sub]; ring.
  - intros; exists 3%nat, example, first_two, example_score, example_score, example, example, 2%nat.
    apply occurs_everywhere; [hnf; conjuncts; with_example_score || calculate | constructor].
Qed.

Theorem F4 : Statements.F4.
Proof.
  split.
  - intros K p correct score other A ddof N gamma; open_claim.
    intros (_ & power & policy & mean_score & mean_other & moves & all_correct & small & ? & ? & two).
    assert (both_sides : 0 < mass K p correct < 1) by now split.
    assert (correction : 0 <= INR ddof <= 1) by (split; [apply pos_INR | now apply (le_INR _ 1)]).
    generalize (weight_in_large_groups policy mean_score moves both_sides gamma _ power correction); intros limit.
    destruct N as [|[|n]]; try (simpl in two; lra); conjuncts; try routine.
    + unfold w_mu; rewrite weight_of_centred by assumption.
      apply (f_equal (fun total => total / _)), sum_ext; intros k _; fold mu; cbn [Nat.add Nat.sub]; ring.
    + unfold w_Dr_GRPO, dr_grpo.
      rewrite (weight_by_constant policy mean_score moves both_sides n _ 1) by (intros; ring).
      rewrite (S_INR (S n)) in *; field; lra.
    + unfold w_RLOO, rloo; erewrite weight_by_constant by (assumption || (intros; apply Rmult_assoc)).
      rewrite (S_INR (S n)) in *; field; lra.
    + now apply weight_of_maxrl.
    + exact (f_equal real (is_lim_seq_unique _ _ limit)).
    + intros [_ pair]; apply (INR_eq _ 2) in pair; injection pair as ->.
      unfold w_gamma_mu, w_mu, focal; rewrite !weight_of_centred by (assumption || (rewrite all_correct; ring)).
      rewrite !binomial_sum_step, !binomial_sum_start, all_correct.
      replace (1 - INR 1 / INR 2) with (/ 2) by (simpl; lra).
      unfold Rpower; rewrite ln_Rinv, <- Ropp_mult_distr_r, exp_Ropp by lra; unfold Rdiv; ring.
    + now apply weight_in_every_direction.
    + nra.
    + apply Rgt_not_eq, exp_pos.
    + intros _; apply Rgt_not_eq, exp_pos.
    + intros N X mixed; destruct (mixed_group N X _ mixed correction) as (? & ? & ?).
      unfold focal_defined, grpo_defined, dr_grpo_defined, rloo_defined, maxrl_defined.
      conjuncts; lra || apply Rgt_not_eq, exp_pos.
    + eexists; exact limit.
  - intros; exists 3%nat, example, first_two, example_score, example_score, (fun _ => 0), 1%nat, 2%nat, 1.
    apply occurs_everywhere; [hnf; conjuncts; with_example_score || calculate | repeat constructor].
Qed.
