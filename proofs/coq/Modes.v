(** Several modes: M1 and M2. *)

From Tailmiss Require Import Groups Rounding Statements.

(** Whether mode j is in the set that the binary digits of n stand for. *)
Definition digit (n j : nat) : R := floor (2 * INR n / 2 ^ j) - 2 * floor (INR n / 2 ^ j).

Lemma INR_power n : INR (2 ^ n) = 2 ^ n.
Proof. now rewrite pow_INR. Qed.

Lemma lower_digits K n j : (j <= K)%nat -> digit (2 ^ K + n) j = digit n j.
Proof.
  intros; unfold digit; assert (2 ^ j <> 0) by routine.
  assert (shift : INR (2 ^ K + n) = 2 ^ j * INR (2 ^ (K - j)) + INR n).
  { rewrite plus_INR, !INR_power, <- pow_add; do 2 f_equal; lia. }
  replace (2 * INR (2 ^ K + n) / 2 ^ j) with (INR (2 * 2 ^ (K - j)) + 2 * INR n / 2 ^ j)
    by (rewrite shift, mult_INR; simpl; now field).
  replace (INR (2 ^ K + n) / 2 ^ j) with (INR (2 ^ (K - j)) + INR n / 2 ^ j) by (rewrite shift; now field).
  rewrite !floor_shift, mult_INR; simpl; ring.
Qed.

Lemma top_digit K n : (n < 2 ^ K)%nat -> digit n (S K) = 0 /\ digit (2 ^ K + n) (S K) = 1.
Proof.
  intros small; apply lt_INR in small; rewrite INR_power in small; generalize (pos_INR n); intros.
  assert (0 <= INR n / 2 ^ K < 1) by (split; [apply Rdiv_le_0_compat | apply Rlt_div_l]; lra).
  assert (whole : forall m, 2 * m / 2 ^ S K = m / 2 ^ K) by (intros; simpl; field; lra).
  assert (half : forall m, m / 2 ^ S K = m / 2 ^ K / 2) by (intros; simpl; field; lra).
  unfold digit; rewrite !whole, !half, plus_INR, INR_power.
  replace ((2 ^ K + INR n) / 2 ^ K) with (1 + INR n / 2 ^ K) by (field; lra).
  rewrite (floor_is 1 (1 + _)), !(floor_is 0) by lra; lra.
Qed.

Section InclusionExclusion.
Variables (P : R -> R) (tau : nat -> R).

(** Over the subsets of the first K modes, with the mass [start] added to each. *)
Fixpoint alternating (K : nat) (start : R) : R :=
  match K with O => P start | S rest => alternating rest start - alternating rest (start + tau K) end.

Lemma alternating_as_sum K start :
  alternating K start =
  sum 0 (2 ^ K - 1)
    (fun n => P (start + sum 1 K (fun j => digit n j * tau j)) * product 1 K (fun j => 1 - 2 * digit n j)).
Proof.
  revert start; induction K as [|K IH]; intros start.
  - simpl; rewrite sum_one, sum_empty, Rplus_0_r by lia; unfold product; simpl; ring.
  - assert (2 ^ K <> 0)%nat by now apply Nat.pow_nonzero.
    rewrite (sum_split 0 (2 ^ K - 1)) by (simpl; lia).
    replace (S (2 ^ K - 1)) with (2 ^ K + 0)%nat by lia.
    replace (2 ^ S K - 1)%nat with (2 ^ K + (2 ^ K - 1))%nat by (simpl; lia).
    rewrite sum_shift_by; cbn [alternating]; rewrite !IH; gather; apply sum_ext; intros n range.
    rewrite !sum_last, !product_last by lia; destruct (top_digit K n) as [-> ->]; [lia|].
    rewrite (sum_ext 1 K (fun j => digit (2 ^ K + n) j * tau j) (fun j => digit n j * tau j)),
      (product_ext K (fun j => 1 - 2 * digit (2 ^ K + n) j) (fun j => 1 - 2 * digit n j))
      by (intros; now rewrite lower_digits by lia).
    set (others := sum 1 K _); rewrite Rmult_0_l, Rplus_0_r.
    replace (start + (others + 1 * tau (S K))) with (start + tau (S K) + others) by ring; ring.
Qed.

End InclusionExclusion.

Section Policy.
Variables (A : nat) (p : nat -> R) (correct : nat -> bool) (mode : nat -> nat) (N : nat).
Hypothesis policy : distribution A p.
Hypothesis inside : subset (fun a => 0 <? mode a) correct.
Let P tau := curve (mass A p correct) tau N.
Let tau j := mass A p (in_mode mode j).
Let holds_all K g := forallb (fun j => has (in_mode mode j) g) (seq 1 K).

Lemma mode_is_correct j : (1 <= j)%nat -> subset (in_mode mode j) correct.
Proof. intros ? a member; apply Nat.eqb_eq in member; apply inside, Nat.ltb_lt; lia. Qed.

Hypothesis some : (1 <= N)%nat.

(** An active group that holds the first K modes, and misses a set of later ones. *)
Lemma chance_of_holding K later :
  (forall a, later a = true -> (K < mode a)%nat) ->
  chance A p N (fun g => tail_miss correct later g && holds_all K g) = alternating P tau K (mass A p later).
Proof.
  revert later; induction K as [|K IH]; intros later beyond; cbn [alternating].
  - unfold P; rewrite <- chance_of_tail_miss; auto.
    + apply mean_ext; intros; now rewrite andb_true_r.
    + intros a member; now apply inside, Nat.ltb_lt, beyond.
  - replace (mass A p later + tau (S K)) with (mass A p (fun a => later a || in_mode mode (S K) a)).
    + rewrite <- !IH.
      * transitivity (1 * chance A p N (fun g => tail_miss correct later g && holds_all K g) +
                      -1 * chance A p N
                        (fun g => tail_miss correct (fun a => later a || in_mode mode (S K) a) g && holds_all K g));
          [|ring].
        apply mean_linear; intros g; unfold holds_all, tail_miss; rewrite seq_S, forallb_app, has_either; simpl.
        destruct (active correct g), (has later g), (forallb _ _), (has (in_mode mode (S K)) g); simpl; ring.
      * intros a member; apply orb_true_iff in member as [member|member];
          [apply beyond in member | apply Nat.eqb_eq in member]; lia.
      * intros a member; apply beyond in member; lia.
    + unfold tau, mass, in_mode; gather; apply sum_ext; intros a _; specialize (beyond a).
      destruct (later a), (Nat.eqb_spec (mode a) (S K)); simpl; try ring; specialize (beyond eq_refl); lia.
Qed.

Lemma chance_of_missing_any K : chance A p N (misses_any correct mode K) = P 0 - alternating P tau K 0.
Proof.
  rewrite <- (@mass_nothing A p) at 2; rewrite <- chance_of_holding by easy.
  unfold P; rewrite <- chance_of_active by assumption.
  transitivity (1 * chance A p N (active correct) +
                -1 * chance A p N (fun g => tail_miss correct nothing g && holds_all K g)); [|ring].
  apply mean_linear; intros g; unfold misses_any, holds_all, tail_miss; rewrite has_nothing.
  induction (seq 1 K) as [|j modes IH]; simpl; destruct (active correct g); try destruct (has _ g); simpl in *; lra.
Qed.

End Policy.

Lemma example_has_modes : subset (fun a => 0 <? (if first_two a then a else 0)) first_two.
Proof. intros a; now destruct (first_two a). Qed.

Ltac example_with_modes :=
  intros; exists 3%nat, example, first_two, (fun a => if first_two a then a else 0%nat), 2%nat, 2%nat;
  apply occurs_everywhere; [hnf; conjuncts; exact example_has_modes || calculate | constructor].

Theorem M1 : Statements.M1.
Proof.
  split; [|example_with_modes].
  intros A p correct mode K N; open_claim; intros (_ & some & policy & inside & _); split; [|exact I].
  unfold E_modes_missed; rewrite mean_sum; apply sum_ext; intros j range.
  apply chance_of_tail_miss; auto; now apply mode_is_correct.
Qed.

Theorem M2 : Statements.M2.
Proof.
  split; [|example_with_modes].
  intros A p correct mode K N; open_claim; intros (_ & some & policy & inside).
  assert (any : forall count, chance A p N (misses_any correct mode count) = P_N 0 - alternating P_N tau count 0).
  { intros; now apply chance_of_missing_any. }
  assert (2 ^ K <> 0)%nat by now apply Nat.pow_nonzero.
  clearbody P_N tau; conjuncts; try routine.
  - rewrite (any 2%nat : Pr_one_of_the_first_2_is_missed = _); simpl.
    rewrite !Rplus_0_l, (Rplus_comm (tau 2%nat)); ring.
  - rewrite (any 3%nat : Pr_one_of_the_first_3_is_missed = _); simpl; rewrite !Rplus_0_l.
    replace (tau 3%nat + tau 2%nat + tau 1%nat) with (tau 1%nat + tau 2%nat + tau 3%nat) by ring.
    rewrite !(Rplus_comm (tau 3%nat)), (Rplus_comm (tau 2%nat) (tau 1%nat)); ring.
  - assert (none : forall j, digit 0 j = 0).
    { intros; unfold digit; simpl; rewrite !(floor_is 0); unfold Rdiv; lra. }
    assert (sign : product 1 K (fun j => 1 - 2 * digit 0 j) = 1).
    { clear - none; induction K as [|K IH]; [reflexivity | rewrite product_last, IH, none; ring]. }
    rewrite (any K : Pr_some_mode_is_missed = _), alternating_as_sum, sum_first, sign by lia.
    rewrite (sum_zero 1 K), Rplus_0_r by (intros; rewrite none; ring).
    set (terms := sum 1 (2 ^ K - 1) _); transitivity (-1 * terms); [ring|].
    unfold terms; gather; apply sum_ext; intros; rewrite Rplus_0_l; change in' with digit; ring.
Qed.
