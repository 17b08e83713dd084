(** Advantages and clipped objectives: F3 and F7. *)

From Tailmiss Require Import Sums Statements.

Lemma centred_sum N c f (g : nat -> R) :
  (1 <= N)%nat -> (forall i, g i = c * (f i - sum 1 N f / INR N)) -> sum 1 N g = 0.
Proof.
  intros some each; rewrite (sum_ext _ _ _ _ (fun i _ => each i)), sum_times, sum_minus, sum_constant.
  field; routine.
Qed.

Theorem F3 : Statements.F3.
Proof.
  split; [|intros; exists example, only_first, 2%nat, 0, 0, 1%nat; example_meets_all].
  intros reward correct N epsilon gamma i; open_claim; intros (some & _ & _ & _ & two & positive).
  assert (bar_R_defined) by routine; conjuncts; try routine.
  - unfold A_RLOO, bar_R; field; lra.
  - apply (centred_sum N 1 (fun j => reward j)); [assumption | intros; unfold A_Dr_GRPO, bar_R; ring].
  - apply (centred_sum N (INR N / (INR N - 1)) (fun j => reward j)); [assumption|].
    intros; unfold A_RLOO, bar_R, Rdiv; ring.
  - apply (centred_sum N (/ (X / INR N + epsilon)) (fun j => ind (correct j))); [assumption | intros; apply Rmult_comm].
Qed.

Theorem F7 : Statements.F7.
Proof.
  split; [|intros; exists 0, 0, 0, 1; example_meets_all].
  intros A high low r; open_claim; intros (? & ? & _).
  conjuncts; [..|exact I]; intros; unfold J, clip, Rmin, Rmax; destruct (Rle_dec (1 - low) r);
    repeat destruct (Rle_dec _ _); nra.
Qed.
