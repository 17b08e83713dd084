(** The law of large numbers for the correct share of a group. *)

From Tailmiss Require Export Binomial.

(** The share of a group of n + 1, one of which is known to be correct. *)
Definition share (n k : nat) : R := INR (S k) / INR (S n).

Lemma share_bounds n k : (k <= n)%nat -> / INR (S n) <= share n k <= 1.
Proof.
  intros within; apply le_INR in within; generalize (pos_INR k); intros; unfold share; rewrite !S_INR.
  split; [apply Rle_div_r; [|rewrite Rinv_l] | apply Rle_div_l]; lra.
Qed.

Lemma inverse_size_vanishes : is_lim_seq (fun n => / INR (S n)) 0.
Proof. apply -> (is_lim_seq_incr_1 (fun n => / INR n)); now apply (is_lim_seq_inv _ _ is_lim_seq_INR). Qed.

Section Share.
Variable mu : R.
Hypothesis range : 0 < mu < 1.
Let average n f := binomial_sum n mu (1 - mu) (fun k _ => f k).

Lemma second_moment n c : average n (fun k => (INR k + c) ^ 2) = INR n * mu * (1 - mu) + (INR n * mu + c) ^ 2.
Proof.
  unfold average; revert c; induction n as [|n IH]; intros c; [rewrite binomial_sum_start; simpl; ring|].
  rewrite binomial_sum_step, IH.
  rewrite (binomial_sum_ext _ _ _ _ (fun k _ => (INR k + (1 + c)) ^ 2)) by (intros; rewrite S_INR; ring).
  rewrite IH, S_INR; ring.
Qed.

Lemma average_le n f g : (forall k, (k <= n)%nat -> f k <= g k) -> average n f <= average n g.
Proof.
  intros each; apply sum_le; intros k [_ within]; apply Rmult_le_compat_l; [|auto].
  left; repeat apply Rmult_lt_0_compat; [now apply choose_positive | apply pow_lt; lra..].
Qed.

(** Chebyshev's bound. *)
Lemma average_of_parabola n base slope :
  0 <= slope -> average n (fun k => base + slope * (share n k - mu) ^ 2) <= base + slope / INR (S n).
Proof.
  intros; generalize (pos_INR n); intros; unfold average.
  rewrite (binomial_sum_linear _ _ _ base (slope / INR (S n) ^ 2) (fun _ _ => 1)
             (fun k _ => (INR k + (1 - INR (S n) * mu)) ^ 2)) by (intros; unfold share; rewrite !S_INR; field; lra).
  rewrite binomial_theorem, (second_moment n : forall c, binomial_sum _ _ _ _ = _), S_INR.
  replace (mu + (1 - mu)) with 1 by ring; rewrite pow1, Rmult_1_r; apply Rplus_le_compat_l.
  replace (slope / (INR n + 1)) with (slope / (INR n + 1) ^ 2 * (INR n + 1)) by (field; lra).
  apply Rmult_le_compat_l; [apply Rdiv_le_0_compat; nra|].
  assert (0 <= mu * (1 - mu) <= 1) by nra; nra.
Qed.

Lemma average_is_close n f value base slope :
  0 <= slope -> (forall k, (k <= n)%nat -> Rabs (f k - value) <= base + slope * (share n k - mu) ^ 2) ->
  Rabs (average n f - value) <= base + slope / INR (S n).
Proof.
  intros positive close.
  assert (signed : forall sign, sign = 1 \/ sign = -1 -> sign * (average n f - value) <= base + slope / INR (S n)).
  { intros sign either; eapply Rle_trans; [|now apply average_of_parabola].
    apply Rle_trans with (average n (fun k => sign * (f k - value))).
    - unfold average; rewrite (binomial_sum_linear _ _ _ sign (- sign * value) (fun k _ => f k) (fun _ _ => 1)
        (fun k _ => sign * (f k - value))) by (intros; ring).
      rewrite binomial_theorem; replace (mu + (1 - mu)) with 1 by ring; rewrite pow1; lra.
    - apply average_le; intros k within; apply close, Rabs_le_between in within; destruct either; subst; lra. }
  generalize (signed 1) (signed (-1)); intros; apply Rabs_le; lra.
Qed.

(** The function may grow as the root of the size, as GRPO's advantage does. *)
Theorem large_numbers (f : R -> R) :
  continuity_pt f mu -> (forall n k, (k <= n)%nat -> Rabs (f (share n k)) <= sqrt (INR (S n))) ->
  is_lim_seq (fun n => average n (fun k => f (share n k))) (f mu).
Proof.
  intros continuous bounded; apply is_lim_seq_spec; intros [e positive]; cbn [pos].
  destruct (proj1 (continuity_pt_locally _ _) continuous (mkposreal (e / 2) ltac:(lra))) as [[d ?] close];
    cbn [pos] in close.
  set (error n := (sqrt (/ INR (S n)) + Rabs (f mu) * / INR (S n)) * / d ^ 2).
  assert (vanishes : is_lim_seq error ((sqrt 0 + Rabs (f mu) * 0) * / d ^ 2)).
  { apply is_lim_seq_mult', is_lim_seq_const; apply is_lim_seq_plus'.
    - apply is_lim_seq_continuous; [apply continuity_pt_sqrt; lra | apply inverse_size_vanishes].
    - apply is_lim_seq_mult'; [apply is_lim_seq_const | apply inverse_size_vanishes]. }
  apply is_lim_seq_spec in vanishes; destruct (vanishes (mkposreal (e / 2) ltac:(lra))) as [least small].
  exists least; intros n large; apply small, Rabs_def2 in large; rewrite sqrt_0 in large; cbn [pos] in large.
  assert (size : 0 < INR (S n)) by (apply lt_0_INR; lia).
  generalize (sqrt_lt_R0 _ size) (Rabs_pos (f mu)); intros.
  set (slope := (sqrt (INR (S n)) + Rabs (f mu)) / d ^ 2).
  assert (0 <= slope) by (apply Rdiv_le_0_compat; nra).
  apply Rle_lt_trans with (e / 2 + slope / INR (S n)); [apply average_is_close; [assumption|] |].
  - intros k within; destruct (Rlt_le_dec (Rabs (share n k - mu)) d) as [near|far].
    + apply close in near; generalize (pow2_ge_0 (share n k - mu)); nra.
    + assert (d ^ 2 <= (share n k - mu) ^ 2) by (rewrite <- (pow2_abs (_ - _)); nra).
      assert (slope * d ^ 2 = sqrt (INR (S n)) + Rabs (f mu)) by (unfold slope; field; lra).
      generalize (bounded n k within) (Rabs_triang (f (share n k)) (- f mu)); rewrite Rabs_Ropp; unfold Rminus in *;
        nra.
  - replace (slope / INR (S n)) with (error n); [lra|]; unfold error, slope; rewrite sqrt_inv.
    rewrite <- (sqrt_sqrt (INR (S n))) at 2 4 by lra; field; lra.
Qed.

End Share.
