(** Where the peak lies: T6. *)

From Tailmiss Require Export Curve Rounding.
From Tailmiss Require Import Statements.

Definition turns_at (s l : R) (N : nat) : Prop := step s l (N - 1) > 0 /\ step s l N <= 0.
Definition crossing (s l tau : R) : R := ln (1 + s / tau) / ln (1 + s / l).

Lemma ln_above_one a b : 0 < a -> 0 < b -> 0 < a / b /\ 0 < ln (1 + a / b).
Proof.
  intros; assert (0 < a / b) by now apply Rdiv_lt_0_compat.
  split; [|rewrite <- ln_1; apply ln_increasing]; lra.
Qed.

Lemma peak_ext f g N : (forall n, (1 <= n)%nat -> f n = g n) -> is_peak f N -> is_peak g N.
Proof. intros same [some highest]; split; [assumption|]. intros; rewrite <- !same by assumption; auto. Qed.

Section Masses.
Context {s l tau : R}.
Hypothesis masses : 0 < s <= l /\ 0 < tau /\ l + s + tau = 1.
Let x0 := crossing s l tau.

Lemma falls_after N M : step s l N <= 0 -> (N < M)%nat -> step s l M < 0.
Proof. apply falls_for_good; lra. Qed.

Lemma turn_is_peak N : (1 <= N)%nat -> turns_at s l N -> is_peak (mixed s l) N.
Proof.
  intros some [rose falls]; split; [assumption|].
  assert (before : forall M, (M < N)%nat -> mixed s l M < mixed s l (S M)).
  { intros M earlier; destruct (Nat.eq_dec M (N - 1)) as [->|]; [unfold step in rose; simpl in rose; lra|].
    apply Rnot_le_lt; intros no_rise.
    assert (step s l (N - 1) < 0) by (apply (falls_after M); [unfold step; simpl; lra | lia]); lra. }
  assert (lower : forall M later, (M < later)%nat -> (later <= N)%nat -> mixed s l M < mixed s l later).
  { intros M later earlier; induction earlier as [|later ? IH]; intros within; [now apply before|].
    apply Rlt_trans with (mixed s l later); [apply IH | apply before]; lia. }
  intros M _; split; [|auto].
  destruct (le_lt_dec N M) as [after|]; [|left; auto].
  induction after as [|M after IH]; [lra|].
  assert (step s l M <= 0) as drop by (destruct after; [assumption | left; apply (falls_after N); auto; lia]).
  unfold step in drop; simpl in drop; lra.
Qed.

Lemma peak_is_turn N : is_peak (mixed s l) N -> turns_at s l N.
Proof.
  intros [some highest]; split.
  - destruct N as [|[|n]]; [lia | unfold step, mixed; simpl; lra |].
    destruct (highest (S n)) as [_ lower]; [lia|]; specialize (lower (le_n _)); unfold step; simpl; lra.
  - destruct (highest (S N)); [lia | unfold step; simpl; lra].
Qed.

Lemma step_formula N : step s l N = (s + tau) * l ^ N + (l + tau) * s ^ N - tau * (l + s) ^ N.
Proof. replace tau with (1 - l - s) by lra; unfold step, mixed; simpl; ring. Qed.

Lemma rises_while N : tau * (l + s) ^ N <= (s + tau) * l ^ N -> step s l N > 0.
Proof. assert (0 < s ^ N) by (apply pow_lt; lra); rewrite step_formula; nra. Qed.

Lemma terms_ordered N : (1 <= N)%nat -> (l + tau) * s ^ N <= (s + tau) * l ^ N.
Proof.
  induction 1 as [|N _ IH]; simpl; [nra|].
  assert (0 < (l + tau) * s ^ N) by (apply Rmult_lt_0_compat; [|apply pow_lt]; lra); nra.
Qed.

Lemma stops_rising N : (1 <= N)%nat -> (s + tau) * l ^ N <= tau * (l + s) ^ N -> step s l (1 + N) <= 0.
Proof. intros some; generalize (terms_ordered N some); rewrite step_formula; simpl; nra. Qed.

Lemma crossing_positive : 0 < x0.
Proof. apply Rdiv_lt_0_compat; apply ln_above_one; lra. Qed.

(** The ratio of the two terms is exp ((x0 - N) log (1 + s/l)). *)
Lemma ratio_of_terms N : (s + tau) * l ^ N = exp ((x0 - INR N) * ln (1 + s / l)) * (tau * (l + s) ^ N).
Proof.
  destruct (ln_above_one s l), (ln_above_one s tau); try lra.
  replace ((x0 - INR N) * ln (1 + s / l)) with (ln (1 + s / tau) + - (INR N * ln (1 + s / l)))
    by (unfold x0, crossing; field; lra).
  rewrite <- ln_pow, exp_plus, exp_Ropp, !exp_ln by (try apply pow_lt; lra).
  replace (l + s) with ((1 + s / l) * l) by (field; lra).
  rewrite Rpow_mult_distr; field; split; routine.
Qed.

Lemma rises_up_to_crossing N : INR N <= x0 -> step s l N > 0.
Proof.
  intros early; apply rises_while; rewrite ratio_of_terms.
  destruct (ln_above_one s l); try lra.
  assert (0 < tau * (l + s) ^ N) by (apply Rmult_lt_0_compat; [|apply pow_lt]; lra).
  assert (1 <= exp ((x0 - INR N) * ln (1 + s / l))) by (eapply Rle_trans; [|apply exp_ineq1_le]; nra); nra.
Qed.

Lemma stops_after_crossing N : x0 <= INR N -> step s l (1 + N) <= 0.
Proof.
  intros late; apply stops_rising; [apply INR_lt; generalize crossing_positive; simpl; lra|].
  rewrite ratio_of_terms; destruct (ln_above_one s l); try lra.
  assert (0 < tau * (l + s) ^ N) by (apply Rmult_lt_0_compat; [|apply pow_lt]; lra).
  assert (exp ((x0 - INR N) * ln (1 + s / l)) <= exp 0) as small; [|rewrite exp_0 in small; nra].
  apply Rnot_lt_le; intros larger; apply exp_lt_inv in larger; nra.
Qed.

Lemma turn_near_crossing N : turns_at s l N -> exists n, N = S (S n) /\ INR n < x0 < INR N.
Proof.
  intros [rose falls]; destruct N as [|[|n]].
  - simpl in rose; lra.
  - assert (step s l 1 > 0) by (apply first_step_rises; lra); lra.
  - exists n; split; [reflexivity|]; split; apply Rnot_le_lt; intros outside.
    + apply stops_after_crossing in outside; simpl in *; lra.
    + apply rises_up_to_crossing in outside; lra.
Qed.

Definition peak_size : nat := let n := round_up x0 in if Rlt_dec 0 (step s l n) then S n else n.

Lemma peak_exists : is_peak (mixed s l) peak_size.
Proof.
  generalize crossing_positive (ceiling_bounds x0); intros positive; rewrite <- round_up_is_ceiling by lra.
  unfold peak_size; destruct (round_up x0) as [|n]; [simpl; lra|]; intros bounds; cbv zeta.
  destruct (Rlt_dec _ _); apply turn_is_peak; try lia; split; cbn [Nat.sub]; rewrite ?Nat.sub_0_r; try lra.
  - now apply (stops_after_crossing (S n)).
  - apply rises_up_to_crossing; rewrite S_INR in bounds; lra.
Qed.

Lemma steps_are_bounded N : (2 <= N)%nat -> INR N * (l * s ^ N + s * l ^ N) <= (l + s) * mixed s l N.
Proof.
  induction 1 as [|N _ IH]; [unfold mixed; simpl; lra|].
  set (gain := l * s ^ N + s * l ^ N) in *.
  replace (mixed s l (S N)) with ((l + s) * mixed s l N + gain) by (unfold mixed, gain; simpl; ring).
  assert (l * s ^ S N + s * l ^ S N <= (l + s) * gain) as shrinks.
  { assert (0 < s ^ N /\ 0 < l ^ N) as [] by (split; apply pow_lt; lra); unfold gain; simpl; nra. }
  apply (Rmult_le_compat_l _ _ _ (pos_INR (S N))) in shrinks; rewrite S_INR in *; nra.
Qed.

Lemma no_rise_beyond N : (2 <= N)%nat -> (1 + INR N) * tau >= 1 -> step s l N <= 0.
Proof.
  intros two large; generalize (steps_are_bounded N two); set (gain := l * s ^ N + s * l ^ N); intros bound.
  assert (0 < gain) by (apply Rplus_lt_0_compat; apply Rmult_lt_0_compat; try apply pow_lt; lra).
  assert (0 < INR N) by (apply lt_0_INR; lia).
  assert (0 < mixed s l N) by nra.
  replace (step s l N) with (gain - tau * mixed s l N)
    by (replace tau with (1 - l - s) by lra; unfold step, mixed, gain; simpl; ring).
  assert (INR N * (gain - tau * mixed s l N) <= 0); [|nra].
  assert ((l + s) * mixed s l N <= INR N * tau * mixed s l N) by (apply Rmult_le_compat_r; lra); lra.
Qed.

Lemma turn_range N : turns_at s l N -> INR N <= Rmax 2 (ceiling (1 / tau) - 1) /\ INR N >= 2.
Proof.
  intros turn; destruct (turn_near_crossing N turn) as (n & -> & _).
  split; [|rewrite !S_INR; generalize (pos_INR n); lra].
  destruct n as [|n]; [apply Rmax_l|]; apply Rmax_Rle; right.
  assert (INR (S (S (S n))) + 1 <= ceiling (1 / tau)); [apply ceiling_above | lra].
  apply Rlt_div_r; [lra|]; apply Rnot_le_lt; intros large; destruct turn as [rose _].
  assert (step s l (S (S n)) <= 0) by (apply no_rise_beyond; [lia | rewrite S_INR in large; lra]).
  simpl in rose; lra.
Qed.

End Masses.

Theorem T6 : Statements.T6.
Proof.
  split.
  - intros M N l s tau; open_claim; intros (some_M & some & ? & ? & _ & ? & ? & ?).
    assert (masses : 0 < s <= l /\ 0 < tau /\ l + s + tau = 1) by lra.
    assert (0 < (l + s) ^ N) by (apply pow_lt; lra).
    assert (ratio : G N * (tau * (l + s) ^ N) = (s + tau) * l ^ N) by (unfold G; field; lra).
    assert (0 < tau * (l + s) ^ N) by nra.
    destruct (ln_above_one s l), (ln_above_one s tau); try lra; conjuncts; try routine.
    + intros turn; destruct (turn_near_crossing masses N turn) as (n & _ & _ & below).
      now apply Rle_ge, ceiling_at_most, Rlt_le.
    + intros turn; destruct (turn_near_crossing masses N turn) as (n & -> & above & _).
      apply ceiling_above in above; rewrite !S_INR; change x_0 with (crossing s l tau); lra.
    + exact (turn_range masses N).
    + intros; apply (rises_while masses); nra.
    + intros; apply (stops_rising masses); [assumption | nra].
    + now apply first_step_rises.
    + intros [large two]; apply (no_rise_beyond masses); [apply INR_le; simpl; lra | assumption].
    + replace tau with (1 - l - s) by lra; unfold D, P; simpl; ring.
    + intros turn; now apply (turn_is_peak masses N).
    + intros (rose & falls & smaller); apply INR_lt in smaller; now apply (turn_is_peak masses N).
  - intros place; exists 1%nat, (if place =? 1 then 1 else 3)%nat, (1 / 2), (1 / 4), (1 / 4).
    destruct place as [|[|[|[|[|[|]]]]]]; split; hnf; simpl; calculate.
Qed.
