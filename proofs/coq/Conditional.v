(** Among active groups, the share of tail misses only falls: T8. *)

From Tailmiss Require Import Curve Statements.

(** The curve at the size n + 2, in units of the wrong mass and divided by the odds x. *)
Fixpoint scaled (x : R) (n : nat) : R :=
  match n with O => 2 | S m => (1 + x) * scaled x m + x ^ n + 1 end.

Lemma mixed_is_scaled x c n : mixed (x * c) c (2 + n) = c ^ (2 + n) * x * scaled x n.
Proof.
  induction n as [|n IH]; [unfold mixed; simpl; ring|].
  transitivity ((c + x * c) * mixed (x * c) c (2 + n) + c * (x * c) ^ (2 + n) + x * c * c ^ (2 + n)).
  - unfold mixed; simpl; ring.
  - rewrite IH, Rpow_mult_distr; simpl; ring.
Qed.

Lemma scaled_positive x n : 0 < x -> 0 < scaled x n.
Proof. intros; induction n as [|n IH]; cbn [scaled]; [|assert (0 < x ^ S n) by now apply pow_lt]; nra. Qed.

Section Odds.
Variables x y : R.
Hypothesis odds : 0 < x < y.

Definition invariants (U W u v : R) : Prop :=
  u < v /\ u * W < v * U /\ W - U <= (y - x) * U * W /\ v - u <= (y - x) * (1 + y * W) /\ v <= y * W.

Lemma invariants_carry_over U W u v :
  0 < U -> 0 < W -> 0 < u -> invariants U W u v ->
  invariants ((1 + x) * U + u + 1) ((1 + y) * W + v + 1) (x * u) (y * v).
Proof.
  intros ? ? ? (ordered & ratio & gap & power_gap & power); unfold invariants; conjuncts.
  - nra.
  - assert (x * (1 + y) * (u * W) < y * (1 + x) * (v * U)) by (apply Rmult_le_0_lt_compat; nra).
    assert (0 < u * v) by nra.
    assert (x * (u * v) < y * (u * v) /\ x * u < y * v) by (split; nra); lra.
  - set (middle := (1 + x) * U * W + (1 + y) * W + 1).
    apply Rle_trans with ((y - x) * middle); [unfold middle; nra|].
    rewrite Rmult_assoc; apply Rmult_le_compat_l; [lra|].
    apply Rle_trans with (((1 + x) * U + 1) * ((1 + y) * W + 1)); [|apply Rmult_le_compat; nra].
    assert (0 < (1 + x) * U /\ 0 < y * W) as [] by (split; nra); unfold middle; nra.
  - apply Rle_trans with ((y - x) * (x * (1 + y * W) + v)); [nra|].
    apply Rmult_le_compat_l; [lra|]; assert (0 < y * W) by nra; nra.
  - apply Rmult_le_compat_l; nra.
Qed.

Lemma invariants_hold n : invariants (scaled x n) (scaled y n) (x ^ S n) (y ^ S n).
Proof.
  induction n as [|n IH]; [unfold invariants; simpl; conjuncts; nra|].
  apply invariants_carry_over; [apply scaled_positive | apply scaled_positive | apply pow_lt | exact IH]; lra.
Qed.

Lemma scaled_ratio_falls n : scaled x (S n) / scaled y (S n) < scaled x n / scaled y n.
Proof.
  destruct (invariants_hold n) as (_ & ratio & gap & _).
  assert (0 < scaled y n /\ 0 < scaled y (S n)) as [] by (split; apply scaled_positive; lra).
  apply Rlt_div_l; [assumption|]; unfold Rdiv; rewrite Rmult_assoc, (Rmult_comm (/ _)), <- Rmult_assoc.
  apply -> Rlt_div_r; [cbn [scaled]; lra | assumption].
Qed.

End Odds.

Theorem T8 : Statements.T8.
Proof.
  split; [|intros; exists 2%nat, (1 / 2), (1 / 4); example_meets_all].
  intros N mu tau; open_claim; intros (_ & ? & ? & ? & two).
  assert (odds : 0 < x < y).
  { split; [apply Rdiv_lt_0_compat | apply Rmult_lt_compat_r; [apply Rinv_0_lt_compat|]]; lra. }
  assert (of_P : forall n, P (2 + n)%nat = (1 - mu) ^ (2 + n) * x * scaled x n).
  { intros; rewrite <- mixed_is_scaled; etransitivity; [apply curve_is_mixed | f_equal; unfold x; field; lra]. }
  assert (of_A : forall n, A (2 + n)%nat = (1 - mu) ^ (2 + n) * y * scaled y n).
  { intros; rewrite <- mixed_is_scaled; replace (y * (1 - mu)) with mu by (unfold y; field; lra).
    unfold A, mixed; replace (1 - mu + mu) with 1 by ring; now rewrite pow1. }
  assert (factors : forall n, 0 < (1 - mu) ^ (2 + n) /\ 0 < scaled y n).
  { split; [apply pow_lt | apply scaled_positive]; lra. }
  assert (has_value : forall n, R'_defined (2 + n)%nat).
  { intros n; unfold R'_defined; rewrite of_A; destruct (factors n); apply Rgt_not_eq; repeat apply Rmult_lt_0_compat;
      try lra.
    all: try apply pow_lt; try apply Rinv_0_lt_compat; lra. }
  assert (of_R : forall n, R' (2 + n)%nat = x / y * (scaled x n / scaled y n)).
  { intros n; unfold R'; rewrite of_P, of_A; destruct (factors n); field; lra. }
  destruct N as [|[|n]]; try (simpl in two; lra); conjuncts; try lra; try apply has_value.
  - rewrite (of_R 0%nat : R' 2%nat = _); unfold x, y; simpl; field; lra.
  - change (R' (2 + S n)%nat < R' (2 + n)%nat); rewrite !of_R.
    apply Rmult_lt_compat_l; [apply Rdiv_lt_0_compat; lra | now apply scaled_ratio_falls].
Qed.
