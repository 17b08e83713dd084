(** Binomial coefficients, and sums that are weighted by them. *)

From Tailmiss Require Export Sums.

Lemma choose_none n : choose n 0 = 1.
Proof. now destruct n. Qed.

Lemma choose_too_many n k : (n < k)%nat -> choose n k = 0.
Proof. revert k; induction n as [|n IH]; intros [|k] more; simpl; try lia; rewrite ?IH by lia; ring. Qed.

Lemma choose_all n : choose n n = 1.
Proof. induction n as [|n IH]; simpl; [|rewrite IH, choose_too_many by lia]; ring. Qed.

Lemma choose_positive n k : (k <= n)%nat -> 0 < choose n k.
Proof.
  revert k; induction n as [|n IH]; intros [|k] fewer; simpl; try lia; try lra.
  assert (0 < choose n k) by (apply IH; lia).
  destruct (le_lt_dec (S k) n) as [within|beyond]; [specialize (IH _ within) | rewrite (choose_too_many _ _ beyond)];
    lra.
Qed.

Lemma choose_one n : choose n 1 = INR n.
Proof. induction n as [|n IH]; [reflexivity|]. rewrite S_INR; simpl; rewrite IH, choose_none; ring. Qed.

Lemma choose_two n : choose n 2 = INR n * (INR n - 1) / 2.
Proof. induction n as [|n IH]; [simpl; field|]. rewrite S_INR; simpl; rewrite IH, choose_one; field. Qed.

(** Over n draws that are hits with the mass a and others with the mass b. f gets the two counts. *)
Definition binomial_sum (n : nat) (a b : R) (f : nat -> nat -> R) : R :=
  sum 0 n (fun k => choose n k * a ^ k * b ^ (n - k) * f k (n - k)%nat).

Lemma binomial_sum_start a b f : binomial_sum 0 a b f = f 0%nat 0%nat.
Proof. unfold binomial_sum; rewrite sum_one; simpl; ring. Qed.

Lemma binomial_sum_step n a b f :
  binomial_sum (S n) a b f =
  a * binomial_sum n a b (fun k w => f (S k) w) + b * binomial_sum n a b (fun k w => f k (S w)).
Proof.
  assert (other : b * binomial_sum n a b (fun k w => f k (S w)) =
                  sum 0 (S n) (fun k => choose n k * a ^ k * b ^ (S n - k) * f k (S n - k)%nat)).
  { unfold binomial_sum; rewrite sum_last, (choose_too_many n (S n)), !Rmult_0_l, Rplus_0_r by lia.
    gather; apply sum_ext; intros k range.
    replace (S n - k)%nat with (S (n - k)) by lia; simpl; ring. }
  rewrite other; unfold binomial_sum.
  rewrite !(sum_first 0 (S n)), !sum_shift, !choose_none by lia.
  rewrite (Rplus_comm (a * _)), Rplus_assoc; f_equal.
  gather; apply sum_ext; intros; simpl; ring.
Qed.

Lemma binomial_sum_ext n a b f g : (forall k w, f k w = g k w) -> binomial_sum n a b f = binomial_sum n a b g.
Proof. intros each; apply sum_ext; intros; now rewrite each. Qed.

Lemma binomial_sum_linear n a b u v f g h :
  (forall k w, h k w = u * f k w + v * g k w) ->
  binomial_sum n a b h = u * binomial_sum n a b f + v * binomial_sum n a b g.
Proof. intros each; unfold binomial_sum; gather; apply sum_ext; intros; rewrite each; ring. Qed.

Lemma binomial_theorem n a b : binomial_sum n a b (fun _ _ => 1) = (a + b) ^ n.
Proof. induction n as [|n IH]; [rewrite binomial_sum_start | rewrite binomial_sum_step, IH]; simpl; ring. Qed.

Lemma binomial_sum_of_others n a b : binomial_sum (S n) a b (fun _ w => INR w) = INR (S n) * b * (a + b) ^ n.
Proof.
  induction n as [|n IH]; rewrite binomial_sum_step.
  - rewrite !binomial_sum_start; simpl; ring.
  - rewrite (binomial_sum_linear _ _ _ 1 1 (fun _ w => INR w) (fun _ _ => 1) (fun _ w => INR (S w)))
      by (intros; rewrite S_INR; ring).
    rewrite IH, binomial_theorem, !S_INR; simpl; ring.
Qed.

Lemma binomial_sum_single n a b x :
  (x <= n)%nat -> binomial_sum n a b (fun k _ => ind (k =? x)) = choose n x * a ^ x * b ^ (n - x).
Proof.
  intros; rewrite <- (sum_single 0 n x (fun k => choose n k * a ^ k * b ^ (n - k))) by lia.
  apply sum_ext; intros; ring.
Qed.

(** The part in which both kinds occur. *)
Definition mixed_sum (n : nat) (a b : R) (f : nat -> R) : R :=
  sum 1 (n - 1) (fun k => choose n k * a ^ k * b ^ (n - k) * f k).

Lemma binomial_sum_ends n a b f :
  (1 <= n)%nat ->
  binomial_sum n a b f = b ^ n * f 0%nat n + mixed_sum n a b (fun k => f k (n - k)%nat) + a ^ n * f n 0%nat.
Proof.
  destruct n as [|n]; [lia|]; intros _; unfold binomial_sum, mixed_sum.
  rewrite sum_first, sum_last, choose_none, choose_all, Nat.sub_diag, Nat.sub_0_r by lia.
  replace (S n - 1)%nat with n by lia; simpl; ring.
Qed.

Lemma mixed_theorem n a b : (1 <= n)%nat -> mixed_sum n a b (fun _ => 1) = (a + b) ^ n - b ^ n - a ^ n.
Proof. intros; rewrite <- binomial_theorem, binomial_sum_ends by assumption; ring. Qed.

(** The mean number of subsets with x hits and y others. *)
Lemma binomial_sum_of_subsets n a b x y :
  a + b = 1 ->
  binomial_sum n a b (fun k w => choose k x * choose w y) = choose n (x + y) * choose (x + y) x * a ^ x * b ^ y.
Proof.
  intros total; revert x y; induction n as [|n IH]; intros x y.
  - rewrite binomial_sum_start; destruct x, y; simpl; ring.
  - set (B x y := binomial_sum n a b (fun k w => choose k x * choose w y)) in *.
    assert (one_more_hit : binomial_sum n a b (fun k w => choose (S k) x * choose w y) =
                           1 * B x y + ind (0 <? x) * B (x - 1)%nat y).
    { apply binomial_sum_linear; intros; destruct x; simpl; rewrite ?choose_none, ?Nat.sub_0_r; ring. }
    assert (one_more_other : binomial_sum n a b (fun k w => choose k x * choose (S w) y) =
                             1 * B x y + ind (0 <? y) * B x (y - 1)%nat).
    { apply binomial_sum_linear; intros; destruct y; simpl; rewrite ?choose_none, ?Nat.sub_0_r; ring. }
    rewrite binomial_sum_step, one_more_hit, one_more_other; unfold B; rewrite !IH.
    replace b with (1 - a) by lra.
    destruct x as [|x], y as [|y]; cbn [Nat.sub Nat.ltb Nat.leb ind];
      rewrite ?Nat.sub_0_r, ?Nat.add_0_r, ?Nat.add_succ_r, ?choose_all; simpl; rewrite ?choose_none; ring.
Qed.
