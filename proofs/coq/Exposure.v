(** How much of a policy a group samples: R6, H1 and H2. *)

From Tailmiss Require Import Draws Statements.

Theorem R6 : Statements.R6.
Proof.
  split; [|intros; exists 3%nat, example, 2%nat; example_meets_all].
  intros K p N; open_claim; intros (_ & _ & policy); split; [|exact I].
  unfold E_U_2; rewrite mean_sum; apply sum_ext; intros j range.
  replace (p j) with (mass K p (Nat.eqb j)) at 1.
  - rewrite <- chance_of_none, Rmult_comm by assumption; unfold chance; rewrite <- mean_times.
    apply mean_ext; intros; apply Rmult_comm.
  - rewrite <- (sum_single 1 K j p range); apply sum_ext; intros; now rewrite Nat.eqb_sym.
Qed.

(** What an action of the mass a adds, after M draws from a side of the mass m. *)
Definition exposure (a m : R) (M : nat) : R := (1 - (1 - a / m) ^ M) * a.

Lemma exposure_grows a m M : 0 <= a <= m -> 0 < m -> exposure a m M <= exposure a m (1 + M).
Proof.
  intros; assert (0 <= a / m <= 1) by (split; [apply Rdiv_le_0_compat | apply Rle_div_l]; lra).
  assert (0 <= (1 - a / m) ^ M) by (apply pow_le; lra).
  apply Rmult_le_compat_r; simpl; nra.
Qed.

Section GivenCount.
Context {K : nat} {p : nat -> R} (correct : nat -> bool) (N : nat).
Hypothesis policy : distribution K p.
Let mu := mass K p correct.
Hypothesis both_sides : 0 < mu < 1.
Let has_count k g := count correct g =? k.
Let seen side g := mass K p (fun a => side a && is_sampled g a).

Definition correct_part k := sum 1 K (fun j => exposure (p j) mu k * ind (correct j)).
Definition wrong_part k := sum 1 K (fun j => (1 - ind (correct j)) * exposure (p j) (1 - mu) (N - k)).

Lemma count_can_occur k : (k <= N)%nat -> 0 < chance K p N (has_count k).
Proof.
  intros; unfold has_count; rewrite chance_of_count by assumption; fold mu.
  repeat apply Rmult_lt_0_compat; [now apply choose_positive | apply pow_lt; lra..].
Qed.

Lemma chance_of_seeing k j :
  (k <= N)%nat -> (1 <= j <= K)%nat ->
  mean K p N (fun g => ind (has_count k g) * ind (is_sampled g j)) =
  chance K p N (has_count k) * (1 - if correct j then (1 - p j / mu) ^ k else (1 - p j / (1 - mu)) ^ (N - k)).
Proof.
  intros within range.
  rewrite (mean_linear N 1 (-1) (fun g => ind (has_count k g))
                               (fun g => ind (negb (has (Nat.eqb j) g)) * ind (count correct g =? k)))
    by (intros g; unfold has_count, is_sampled; destruct (has _ g); simpl; ring).
  fold (chance K p N (has_count k)); rewrite (mean_by_count (Nat.eqb j) correct N (fun c _ => ind (c =? k))).
  unfold has_count; rewrite binomial_sum_single, !mass_without_action, chance_of_count, mass_others by assumption.
  fold mu; unfold others; destruct (correct j); cbn [ind negb]; rewrite Rmult_0_l, Rminus_0_r.
  - replace (mu - 1 * p j) with (mu * (1 - p j / mu)) by (field; lra); rewrite Rpow_mult_distr; ring.
  - replace (1 - mu - 1 * p j) with ((1 - mu) * (1 - p j / (1 - mu))) by (field; lra); rewrite Rpow_mult_distr; ring.
Qed.

Lemma mean_seen side k :
  (k <= N)%nat ->
  mean_given K p N (has_count k) (seen side) =
  sum 1 K (fun j => ind (side j) * if correct j then exposure (p j) mu k else exposure (p j) (1 - mu) (N - k)).
Proof.
  intros within; generalize (count_can_occur k within); intros positive; unfold mean_given.
  rewrite (mean_ext _ _
    (fun g => sum 1 K (fun j => ind (side j) * p j * (ind (has_count k g) * ind (is_sampled g j))))).
  - rewrite mean_sum; unfold Rdiv; rewrite Rmult_comm; gather; apply sum_ext; intros j range.
    rewrite mean_times, chance_of_seeing by assumption; unfold exposure; destruct (correct j); field; lra.
  - intros g _; unfold seen, mass; gather; apply sum_ext; intros j _.
    destruct (side j), (is_sampled g j); simpl; ring.
Qed.

(** Lemma H.1. *)
Lemma mean_correct_seen k : (k <= N)%nat -> mean_given K p N (has_count k) (seen correct) = correct_part k.
Proof. intros; rewrite mean_seen by assumption; apply sum_ext; intros j _; destruct (correct j); simpl; ring. Qed.

Lemma mean_wrong_seen k : (k <= N)%nat -> mean_given K p N (has_count k) (seen (others correct)) = wrong_part k.
Proof.
  intros; rewrite mean_seen by assumption; apply sum_ext; intros j _; unfold others; destruct (correct j); simpl; ring.
Qed.

Lemma correct_part_rises k : correct_part k <= correct_part (1 + k).
Proof.
  apply sum_le; intros j range; destruct (correct j) eqn:side; cbn [ind]; [|lra].
  rewrite !Rmult_1_r; apply exposure_grows; [now apply action_within_mass | lra].
Qed.

Lemma wrong_part_falls k : (k < N)%nat -> wrong_part (1 + k) <= wrong_part k.
Proof.
  intros; apply sum_le; intros j range; destruct (correct j) eqn:side; cbn [ind]; [lra|].
  replace (N - k)%nat with (1 + (N - (1 + k)))%nat by lia.
  apply Rmult_le_compat_l; [lra|]; apply exposure_grows; [|lra].
  unfold mu; rewrite <- mass_others by assumption; apply action_within_mass; auto; unfold others; now rewrite side.
Qed.

Lemma mean_of_baseline R_c R_w k :
  (k <= N)%nat ->
  mean_given K p N (has_count k) (fun g => R_c * seen correct g + R_w * seen (others correct) g) =
  R_c * correct_part k + R_w * wrong_part k.
Proof.
  intros; rewrite <- mean_correct_seen, <- mean_wrong_seen by assumption; unfold mean_given.
  rewrite (mean_linear N R_c R_w (fun g => ind (has_count k g) * seen correct g)
                                (fun g => ind (has_count k g) * seen (others correct) g)) by (intros; ring).
  unfold Rdiv; ring.
Qed.

End GivenCount.

Theorem H1 : Statements.H1.
Proof.
  split; [|intros; exists 3%nat, example, first_two, 1%nat, 2%nat, 1, 1%nat, 1; example_meets_all].
  intros K p correct M N a k m; open_claim; intros (_ & _ & policy & ? & ? & _ & _ & within); apply INR_le in within.
  assert (both_sides : 0 < mass K p correct < 1) by now split.
  conjuncts; try routine.
  - now apply mean_correct_seen.
  - now apply (mean_wrong_seen correct).
  - intros; apply Rle_ge, exposure_grows; lra.
  - intros _; now apply Rle_ge, correct_part_rises.
  - intros less; apply INR_lt in less; now apply wrong_part_falls.
  - intros less; apply INR_lt in less; routine.
  - now apply count_can_occur.
Qed.

(** Corollary H.2, with the hypothesis R_c >= 0 that the paper lacks. *)
Theorem H2 : Statements.H2.
Proof.
  split; [|intros; exists 3%nat, example, first_two, 2%nat, 1, (-1), 1%nat; example_meets_all].
  intros K p correct N R_c R_w k; open_claim; intros (_ & _ & policy & ? & ? & ? & ? & _ & _ & less);
    apply INR_lt in less.
  assert (both_sides : 0 < mass K p correct < 1) by now split.
  assert (grows : E_S_R_mid_X (1 + k)%nat >= E_S_R_mid_X k).
  { apply Rle_ge, Rplus_le_compat.
    - apply Rmult_le_compat_l; [lra | now apply correct_part_rises].
    - apply Rmult_le_compat_neg_l; [lra | now apply wrong_part_falls]. }
  assert (of_model : forall count, (count <= N)%nat -> E_S_R_given_correct count = E_S_R_mid_X count).
  { intros; now apply (mean_of_baseline correct). }
  conjuncts; [exact grows | now rewrite !of_model by lia | hnf; conjuncts; routine..
             | apply count_can_occur; auto; lia | apply count_can_occur; auto].
Qed.
