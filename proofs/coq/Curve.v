(** The shape of the curve: T4 and T5. *)

From Tailmiss Require Export Groups.
From Tailmiss Require Import Statements.

(** The curve in terms of the common and the wrong mass, in either order; and its steps. *)
Definition mixed (s l : R) (N : nat) : R := (l + s) ^ N - l ^ N - s ^ N.
Definition step (s l : R) (N : nat) : R := mixed s l (1 + N) - mixed s l N.

Lemma curve_is_mixed mu tau N : curve mu tau N = mixed (mu - tau) (1 - mu) N.
Proof. unfold curve, mixed; do 3 f_equal; ring. Qed.

Lemma mixed_symmetric s l N : mixed s l N = mixed l s N.
Proof. unfold mixed; rewrite (Rplus_comm l); ring. Qed.

Theorem T4 : Statements.T4.
Proof.
  split; [|intros; exists 2%nat, (1 / 2), (1 / 4); example_meets_all].
  intros N mu tau; open_claim; intros (_ & _ & within & at_most_one & below_one).
  assert (share : q * (1 - tau) = Rmin (1 - mu) (mu - tau)) by (unfold q; field; lra).
  clearbody q; unfold Rmin in share; conjuncts; try routine.
  - transitivity ((1 - tau) ^ N - ((1 - q) * (1 - tau)) ^ N - (q * (1 - tau)) ^ N); [|rewrite !Rpow_mult_distr; ring].
    rewrite Rmult_minus_distr_r, share; unfold P; destruct (Rle_dec _ _).
    + replace (1 * (1 - tau) - (1 - mu)) with (mu - tau) by ring; ring.
    + now replace (1 * (1 - tau) - (mu - tau)) with (1 - mu) by ring.
  - destruct (Rle_dec _ _); nra.
  - destruct (Rle_dec _ _); nra.
  - unfold P; ring.
Qed.

Section Steps.
Context {s l : R}.
Hypothesis s_positive : 0 < s.
Hypothesis l_positive : 0 < l.

Lemma first_step_rises : step s l 1 > 0.
Proof. unfold step, mixed; simpl; nra. Qed.

Hypothesis some_rare : l + s < 1.

Lemma scaled_step_falls N : step s l (1 + N) < (l + s) * step s l N.
Proof.
  assert (0 < l ^ N * (s * (1 - l))) by (apply Rmult_lt_0_compat; [apply pow_lt | ]; nra).
  assert (0 < s ^ N * (l * (1 - s))) by (apply Rmult_lt_0_compat; [apply pow_lt | ]; nra).
  unfold step, mixed; simpl; lra.
Qed.

Lemma falls_for_good N M : step s l N <= 0 -> (N < M)%nat -> step s l M < 0.
Proof.
  intros falls later; induction later as [|M _ IH].
  - generalize (scaled_step_falls N); simpl; nra.
  - generalize (scaled_step_falls M); simpl; nra.
Qed.

End Steps.

Theorem T5 : Statements.T5.
Proof.
  split; [|intros; exists 3%nat, (1 / 2), (1 / 4); example_meets_all].
  intros N mu tau; open_claim; intros (_ & some_rare & some_common & some_wrong).
  assert (steps : forall n, D n = step b c n) by (intros; unfold step, b, c; now rewrite <- !curve_is_mixed).
  assert (0 < b /\ 0 < c /\ c + b = 1 - tau) as (? & ? & kept) by (unfold b, c; lra).
  conjuncts; try routine.
  - unfold D, P, b, c; simpl; ring.
  - assert (0 < (1 - tau) ^ N) by (apply pow_lt; lra).
    apply Rlt_div_l; [apply pow_lt; lra|].
    replace (D N / (1 - tau) ^ N * (1 - tau) ^ (1 + N)) with ((c + b) * D N) by (rewrite kept; simpl; field; lra).
    rewrite !steps; apply scaled_step_falls; lra.
  - rewrite steps; now apply first_step_rises.
  - rewrite !steps; intros; apply falls_for_good with (N := N); auto; lra.
Qed.
