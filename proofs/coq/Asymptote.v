(** The peak's asymptote for a very rare subset: T7. *)

From Tailmiss Require Import Peak Limits Statements.

Definition rate (l : R) : R := 0 - ln l.
Definition asymptote (l tau : R) : R := ln (rate l / tau) / rate l.

Lemma rate_positive l : 0 < l < 1 -> 0 < rate l.
Proof.
  intros; assert (ln l < ln 1) as below by (apply ln_increasing; lra); rewrite ln_1 in below; unfold rate; lra.
Qed.

Lemma asymptote_has_value l :
  0 < l < 1 -> near_zero (fun tau => (0 < l /\ tau <> 0 /\ 0 < rate l / tau /\ rate l <> 0) /\ asymptote l tau <> 0).
Proof.
  intros range; generalize (rate_positive l range); intros positive.
  apply (near_weaken (log_grows _ 0 positive)); intros tau ? ?; conjuncts; try lra.
  - now apply Rdiv_lt_0_compat.
  - now apply Rgt_not_eq, Rdiv_lt_0_compat.
Qed.

(** The two masses move with tau, and the second tends to l0. *)
Section Masses.
Variables (s l : R -> R) (l0 : R).
Hypothesis range : 0 < l0 < 1.
Hypothesis smooth : ex_derive s 0 /\ ex_derive l 0.
Hypothesis start : s 0 = 1 - l0 /\ l 0 = l0.
Let k := rate l0.

Lemma masses_positive : near_zero (fun tau => 0 < s tau /\ 0 < l tau).
Proof.
  destruct smooth as [of_s of_l].
  apply (near_weaken (near_both (smooth_tends s of_s (s 0) ltac:(lra)) (smooth_tends l of_l (l 0) ltac:(lra)))).
  intros tau _ [close_s close_l]; apply Rabs_def2 in close_s, close_l; lra.
Qed.

Lemma crossing_tends : tends_to (fun tau => crossing (s tau) (l tau) tau / asymptote l0 tau) 1.
Proof.
  assert (positive : 0 < k) by now apply rate_positive.
  assert (at_zero : ln (1 + s 0 / l 0) = k).
  { destruct start as [-> ->]; replace (1 + (1 - l0) / l0) with (/ l0) by (field; lra).
    rewrite ln_Rinv by lra; unfold k, rate; ring. }
  destruct (ln_above_one (s 0) (l 0)) as [share_positive _]; try lra.
  set (main tau := k / ln (1 + s tau / l tau)).
  set (rest tau := ln ((tau + s tau) / k) * (k / ln (1 + s tau / l tau))).
  assert (0 < (0 + s 0) / k) by (apply Rdiv_lt_0_compat; lra).
  apply (tends_despite main _ 1 k (Rabs (rest 0) + 1) positive).
  - replace 1 with (main 0) by (unfold main; rewrite at_zero; field; lra).
    apply smooth_tends; unfold main; auto_derive; unfold Rdiv in *; conjuncts; tauto || lra.
  - assert (rest_is_smooth : ex_derive rest 0) by (unfold rest; auto_derive; unfold Rdiv in *; conjuncts; tauto || lra).
    apply (near_weaken
      (near_both (near_both masses_positive (log_grows k 0 positive)) (smooth_is_bounded _ rest_is_smooth))).
    intros tau ? (([? ?] & ?) & bounded); refine (Rle_trans _ _ _ _ bounded); right; f_equal.
    destruct (ln_above_one (s tau) (l tau)); try assumption.
    unfold crossing, asymptote, main, rest; fold k.
    replace (1 + s tau / tau) with (k / tau * ((tau + s tau) / k)) by (field; lra).
    rewrite (ln_mult (k / tau)) by (apply Rdiv_lt_0_compat; lra); field; lra.
Qed.

Lemma ratio_has_value :
  near_zero (fun tau =>
    (tau <> 0 /\ 0 < 1 + s tau / tau /\ l tau <> 0 /\ 0 < 1 + s tau / l tau /\ ln (1 + s tau / l tau) <> 0) /\
    (0 < l0 /\ tau <> 0 /\ 0 < k / tau /\ k <> 0) /\ asymptote l0 tau <> 0).
Proof.
  apply (near_weaken (near_both masses_positive (asymptote_has_value l0 range))); intros tau ? ([? ?] & ?).
  destruct (ln_above_one (s tau) (l tau)), (ln_above_one (s tau) tau); try assumption; split; [lra | assumption].
Qed.

(** The peak is within 2 of the crossing, and the asymptote grows without bound. *)
Lemma peak_tends (peak : R -> nat) :
  near_zero (fun tau => s tau <= l tau /\ l tau + s tau + tau = 1 /\ is_peak (mixed (s tau) (l tau)) (peak tau)) ->
  tends_to (fun tau => INR (peak tau) / asymptote l0 tau) 1.
Proof.
  intros peaks; assert (positive : 0 < k) by now apply rate_positive.
  apply (tends_despite _ _ 1 k (2 * k) positive crossing_tends).
  apply (near_weaken (near_both (near_both masses_positive (log_grows k 0 positive)) peaks)).
  intros tau ? ((? & ?) & ? & ? & highest).
  assert (masses : 0 < s tau <= l tau /\ 0 < tau /\ l tau + s tau + tau = 1) by lra.
  destruct (turn_near_crossing masses _ (peak_is_turn _ highest)) as (n & -> & bracket).
  replace (_ * ln (k / tau)) with ((INR (S (S n)) - crossing (s tau) (l tau) tau) * k)
    by (unfold asymptote; fold k; field; lra).
  rewrite !S_INR in *; rewrite Rabs_right; nra.
Qed.

End Masses.

Lemma model_curve mu tau N :
  0 < tau < mu -> mu < 1 -> (1 <= N)%nat -> tail_miss_curve mu tau N = mixed (mu - tau) (1 - mu) N.
Proof.
  intros; unfold tail_miss_curve; rewrite chance_of_tail_miss, <- curve_is_mixed; auto using example_has_subset.
  - f_equal; unfold mass, sum; simpl; ring.
  - split; [intros [|[|[|[|a]]]] ?; simpl; lra || lia | unfold sum; simpl; ring].
Qed.

Definition peak_of (mu tau : R) : nat :=
  if Rle_dec (mu - tau) (1 - mu) then @peak_size (mu - tau) (1 - mu) tau else @peak_size (1 - mu) (mu - tau) tau.

Lemma model_peak mu tau : 0 < tau < mu -> mu < 1 -> is_peak (tail_miss_curve mu tau) (peak_of mu tau).
Proof.
  intros; apply (peak_ext (mixed (mu - tau) (1 - mu))); [intros; symmetry; now apply model_curve|].
  unfold peak_of; destruct Rle_dec; [apply peak_exists; lra|].
  apply (peak_ext (mixed (1 - mu) (mu - tau))); [auto using mixed_symmetric | apply peak_exists; lra].
Qed.

Ltac masses_are_smooth := try split; solve [lra | now auto_derive].

Theorem T7 : Statements.T7.
Proof.
  split.
  - intros peak mu; open_claim; intros (peaks & ? & ?).
    assert (closed : forall tau, 0 < tau < mu -> is_peak (mixed (mu - tau) (1 - mu)) (peak tau)).
    { intros tau range; apply (peak_ext (tail_miss_curve mu tau)); auto using model_curve. }
    conjuncts.
    + apply (crossing_tends (fun tau => mu - tau) (fun _ => 1 - mu) (1 - mu)); masses_are_smooth.
    + apply (crossing_tends (fun _ => 1 - mu) (fun tau => mu - tau) mu); masses_are_smooth.
    + destruct (Rle_lt_dec mu (1 - mu)); [rewrite Rmax_left by lra | rewrite Rmax_right by lra].
      * apply (peak_tends (fun tau => mu - tau) (fun _ => 1 - mu) (1 - mu)); try masses_are_smooth.
        exists mu; split; [lra|]; intros; conjuncts; auto; lra.
      * apply (peak_tends (fun _ => 1 - mu) (fun tau => mu - tau) mu); try masses_are_smooth.
        exists (2 * mu - 1); split; [lra|]; intros tau ?; conjuncts; try lra.
        apply (peak_ext (mixed (mu - tau) (1 - mu))); [auto using mixed_symmetric | apply closed; lra].
    + apply (ratio_has_value (fun tau => mu - tau) (fun _ => 1 - mu) (1 - mu)); masses_are_smooth.
    + apply (ratio_has_value (fun _ => 1 - mu) (fun tau => mu - tau) mu); masses_are_smooth.
    + apply asymptote_has_value; apply Rmax_case; lra.
    + intros tau range; exists (peak_of mu tau); now apply model_peak.
  - intros place; exists (peak_of (1 / 2)), (1 / 2).
    apply occurs_everywhere; [|constructor]; split; [|lra]; intros tau range.
    apply model_peak; lra.
Qed.
