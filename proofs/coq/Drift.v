(** What one step of plain ascent does to the odds between two correct actions: D1. *)

From Tailmiss Require Import Updates Softmax Statements.

Lemma over_group_by_verdict correct (f : bool -> R) g :
  over_group (fun a => f (correct a)) g
    = INR (count correct g) * f true + (INR (length g) - INR (count correct g)) * f false.
Proof.
  induction g as [|a g IH]; [unfold over_group; simpl; ring|].
  unfold over_group in *; rewrite count_cons, plus_INR; cbn [map fold_right length]; rewrite IH, S_INR.
  destruct (correct a); simpl; ring.
Qed.

Lemma centred_sums_to_zero correct A g :
  A (length g) = 0 -> over_group (fun a => centred (length g) A (correct a) (count correct g)) g = 0.
Proof.
  intros all_correct; rewrite (over_group_by_verdict correct (fun b => centred _ A b _)); unfold centred.
  destruct (Nat.eq_dec (count correct g) (length g)) as [->|mixed]; [rewrite all_correct; unfold Rdiv; ring|].
  apply not_INR in mixed; field; lra.
Qed.

Section Logits.
Variable K : nat.
Hypothesis some_action : (1 <= K)%nat.

Lemma softmax_positive z a : 0 < softmax K z a.
Proof. apply Rdiv_lt_0_compat; [apply exp_pos | now apply normaliser_positive]. Qed.

Lemma softmax_is_distribution z : distribution K (softmax K z).
Proof.
  split; [left; apply softmax_positive|]; generalize (normaliser_positive K z some_action); intros.
  transitivity (/ normaliser K z * sum 1 K (fun a => exp (z a))); [|apply Rinv_l; unfold normaliser in *; lra].
  gather; apply sum_ext; intros; apply Rmult_comm.
Qed.

Lemma log_odds_of_logits z i j : log_odds K z i j = z i - z j.
Proof.
  generalize (normaliser_positive K z some_action) (exp_pos (z j)); intros.
  rewrite <- (ln_exp (z i - z j)); unfold log_odds, softmax, Rminus; rewrite exp_plus, exp_Ropp; f_equal; field; lra.
Qed.

Lemma logit_score_formula z i a : (1 <= i <= K)%nat -> logit_score K z i a = unit_step i a - softmax K z i.
Proof.
  intros range; generalize (softmax_positive z a); intros positive.
  assert (start : softmax K (moved z (unit_step i) 0) a = softmax K z a).
  { unfold softmax, moved; f_equal; [|apply sum_ext; intros]; f_equal; ring. }
  apply is_derive_unique; eapply is_derive_equal.
  - apply (is_derive_comp ln (fun t => softmax K (moved z (unit_step i) t) a)); [|now apply softmax_rate].
    rewrite start; now apply is_derive_ln.
  - unfold unit_step at 2; rewrite sum_single by assumption; unfold scal; simpl; unfold mult; simpl; field; lra.
Qed.

(** The change is eta A(X)/N times the difference of the two actions' counts. *)
Lemma odds_change z eta correct A i j g :
  (1 <= i <= K)%nat -> (1 <= j <= K)%nat -> correct i = true -> correct j = true -> A (length g) = 0 ->
  log_odds K (after_group K eta correct (centred (length g) A) z g) i j - log_odds K z i j =
  eta / INR (length g) * A (count correct g) * over_group (fun a => unit_step i a - unit_step j a) g.
Proof.
  intros ? ? ? ? all_correct.
  assert (own_draws : forall b, (1 <= b <= K)%nat -> correct b = true ->
    update correct (centred (length g) A) (logit_score K z b) g
      = A (count correct g) * over_group (unit_step b) g / INR (length g)).
  { intros b range side; unfold update; f_equal.
    rewrite (over_group_linear (A (count correct g)) (- softmax K z b) (unit_step b)
               (fun a => centred (length g) A (correct a) (count correct g))), centred_sums_to_zero;
                 [ring | assumption |].
    intros a; rewrite logit_score_formula by assumption; unfold unit_step.
    destruct (Nat.eqb_spec a b) as [->|]; rewrite ?side; simpl; ring. }
  rewrite !log_odds_of_logits; unfold after_group, moved; rewrite !own_draws by assumption.
  rewrite (over_group_linear 1 (-1) (unit_step i) (unit_step j) (fun a => _ - _)) by (intros; ring); unfold Rdiv; ring.
Qed.

End Logits.

Theorem D1 : Statements.D1.
Proof.
  split.
  - intros K z correct A i j N eta; open_claim;
      intros (some & _ & (of_i & of_j & distinct) & both & all_correct & ? & ? & _).
    apply andb_true_iff in both as [correct_i correct_j]; assert (some_action : (1 <= K)%nat) by lia.
    set (p := softmax K z) in *; assert (policy : distribution K p) by now apply softmax_is_distribution.
    set (h a := unit_step i a - unit_step j a).
    assert (supported : forall a, correct a = false -> h a = 0).
    { intros a; unfold h, unit_step; destruct (Nat.eqb_spec a i), (Nat.eqb_spec a j); simpl;
        congruence || (intros; ring). }
    assert (first : sum 1 K (fun a => p a * h a) = (q_i - q_j) * mu).
    { transitivity (p i - p j); [|unfold q_i, q_j; field; lra].
      rewrite <- (sum_single 1 K i p), <- (sum_single 1 K j p) by assumption.
      gather; apply sum_ext; intros; unfold h, unit_step; ring. }
    assert (second : sum 1 K (fun a => p a * h a ^ 2) = (q_i + q_j) * mu).
    { transitivity (p i + p j); [|unfold q_i, q_j; field; lra].
      rewrite <- (sum_single 1 K i p), <- (sum_single 1 K j p) by assumption.
      gather; apply sum_ext; intros a _; unfold h, unit_step.
      destruct (Nat.eqb_spec a i), (Nat.eqb_spec a j); simpl; ring || lia. }
    assert (change : forall g, length g = N ->
      log_odds K (after_group K eta correct (centred N A) z g) i j - log_odds K z i j =
      eta / INR N * A (count correct g) * over_group h g) by (intros g <-; now apply odds_change).
    assert (INR N <> 0) by routine; conjuncts; try routine.
    + unfold E_Delta; rewrite (mean_ext _ _ (fun g => eta / INR N * (over_group h g * A (count correct g))))
        by (intros; rewrite change by assumption; ring).
      destruct N as [|n]; [lia|].
      rewrite mean_times, (mean_over_side _ true), first by (intros a wrong; now apply supported, not_true_is_false).
      rewrite (mean_of_count policy correct n (fun k => A (S k)) : mean _ _ _ (fun g => A (Nat.b2n true + _)%nat) = _).
      replace (binomial_sum _ _ _ _) with (w_mu * (1 - mu)); [now field|].
      unfold w_mu, Rdiv; rewrite Rmult_assoc, Rinv_l, Rmult_1_r by lra; replace (S n - 1)%nat with n by lia.
      apply sum_ext; intros k _; fold mu; cbn [Nat.add Nat.sub]; ring.
    + set (w X := (eta / INR N * A X) ^ 2).
      etransitivity; [|etransitivity;
        [apply (quadratic_given_count correct h _ _ supported first second N (fun _ => 0) (fun _ => 0) w)|]].
      * apply mean_ext; intros; rewrite change by assumption; unfold w; cbv zeta; ring.
      * cbv zeta; rewrite (mean_of_count policy correct N (fun X =>
          0 + 0 * ((q_i - q_j) * INR X) + w X * ((q_i + q_j) * INR X + (q_i - q_j) ^ 2 * INR X * (INR X - 1)))).
        unfold binomial_sum; rewrite sum_first by lia; change (INR 0) with 0; fold mu.
        set (stated := sum 1 N _) at 2; set (derived := sum 1 N _).
        replace derived with ((eta / INR N) ^ 2 * stated); [now field|].
        unfold stated, derived, w; gather; apply sum_ext; intros; ring.
  - intros; exists 3%nat, (fun _ => 0), first_two, (fun _ => 0), 1%nat, 2%nat, 2%nat, 1.
    apply occurs_everywhere; [hnf; conjuncts; try calculate | constructor].
    all: unfold mass, softmax, normaliser, sum; simpl; rewrite exp_0; try lra; right; field.
Qed.
