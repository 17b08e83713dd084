(** Means of sums over a group, which is what a policy-gradient update is. *)

From Tailmiss Require Export Draws.

Lemma over_group_linear u v f h whole g :
  (forall a, whole a = u * f a + v * h a) -> over_group whole g = u * over_group f g + v * over_group h g.
Proof. intros each; unfold over_group; induction g as [|a g IH]; simpl; [|rewrite IH, each]; ring. Qed.

Lemma count_cons set a g : count set (a :: g) = (Nat.b2n (set a) + count set g)%nat.
Proof. unfold count; simpl; now destruct (set a). Qed.

Section Policy.
Context {K : nat} {p : nat -> R} (correct : nat -> bool).

Lemma mean_first_draw N h f :
  mean K p (S N) (fun g => over_group h g * f (count correct g)) =
  sum 1 K (fun a => p a * (h a * mean K p N (fun g => f (Nat.b2n (correct a) + count correct g)%nat)
                           + 1 * mean K p N (fun g => over_group h g * f (Nat.b2n (correct a) + count correct g)%nat))).
Proof.
  apply sum_ext; intros; f_equal; apply mean_linear; intros; rewrite count_cons; unfold over_group; simpl; ring.
Qed.

(** Each draw on one side sees the other N as a group of their own. *)
Lemma mean_over_side side h N f :
  (forall a, correct a <> side -> h a = 0) ->
  mean K p (S N) (fun g => over_group h g * f (count correct g)) =
  INR (S N) * sum 1 K (fun a => p a * h a) * mean K p N (fun g => f (Nat.b2n side + count correct g)%nat).
Proof.
  intros supported; set (total := sum 1 K (fun a => p a * h a)).
  assert (own : forall (F : bool -> R) a, h a * F (correct a) = h a * F side).
  { intros F a; destruct (bool_dec (correct a) side) as [->|]; [|rewrite supported by assumption]; ring. }
  revert f; induction N as [|N IH]; intros f; rewrite mean_first_draw.
  - rewrite Rmult_comm; unfold total; gather; apply sum_ext; intros a _; cbn [mean].
    rewrite (own (fun b => f (Nat.b2n b + _)%nat)); unfold over_group; simpl; ring.
  - set (rest := mean K p (S N) (fun g => f (Nat.b2n side + count correct g)%nat)).
    transitivity (rest * total + INR (S N) * total * rest); [|rewrite (S_INR (S N)); ring].
    assert (first_of_rest : rest = sum 1 K (fun a => p a *
      mean K p N (fun g => f (Nat.b2n (correct a) + (Nat.b2n side + count correct g))%nat))).
    { apply sum_ext; intros; f_equal; apply mean_ext; intros; rewrite count_cons; f_equal; lia. }
    rewrite first_of_rest at 2; unfold total at 1; rewrite <- sum_times, <- (sum_times _ _ (_ * total)), <- sum_plus.
    apply sum_ext; intros a _; rewrite (IH (fun k => f (Nat.b2n (correct a) + k)%nat)).
    rewrite (own (fun b => mean K p (S N) (fun g => f (Nat.b2n b + count correct g)%nat))); fold rest; ring.
Qed.

(** Given the count X, the correct draws are X independent draws from the correct actions. *)
Section Moments.
Variables (h : nat -> R) (first second : R).
Hypothesis supported : forall a, correct a = false -> h a = 0.
Hypothesis first_moment : sum 1 K (fun a => p a * h a) = first * mass K p correct.
Hypothesis second_moment : sum 1 K (fun a => p a * h a ^ 2) = second * mass K p correct.

Lemma one_draw (c0 c1 c2 d : R) :
  sum 1 K (fun a => p a * if correct a then c0 + c1 * h a + c2 * h a ^ 2 else d) =
  sum 1 K (fun a => p a * if correct a then c0 + c1 * first + c2 * second else d).
Proof.
  apply Rminus_diag_uniq.
  transitivity (c1 * (sum 1 K (fun a => p a * h a) - first * mass K p correct)
                + c2 * (sum 1 K (fun a => p a * h a ^ 2) - second * mass K p correct));
    [|rewrite first_moment, second_moment; ring].
  unfold mass; gather; apply sum_ext; intros a _.
  destruct (correct a) eqn:side; [|rewrite (supported a side)]; simpl; ring.
Qed.

Lemma quadratic_given_count N (u v w : nat -> R) :
  mean K p N (fun g => let X := count correct g in u X + v X * over_group h g + w X * over_group h g ^ 2) =
  mean K p N (fun g => let X := count correct g in
    u X + v X * (first * INR X) + w X * (second * INR X + first ^ 2 * INR X * (INR X - 1))).
Proof.
  revert u v w; induction N as [|N IH]; intros u v w; [unfold over_group, count; simpl; ring|].
  set (E (f : nat -> R) := mean K p N (fun g => f (count correct g))).
  set (square X := second * INR X + first ^ 2 * INR X * (INR X - 1)).
  set (c0 := E (fun X => u (S X) + v (S X) * (first * INR X) + w (S X) * square X)).
  set (c1 := E (fun X => v (S X) + 2 * w (S X) * (first * INR X))).
  set (c2 := E (fun X => w (S X))).
  set (d := E (fun X => u X + v X * (first * INR X) + w X * square X)).
  assert (combined : forall x y f,
    (forall X, f X = u (S X) + v (S X) * (first * INR X) + w (S X) * square X
                     + x * (v (S X) + 2 * w (S X) * (first * INR X)) + y * w (S X)) -> E f = c0 + c1 * x + c2 * y).
  { intros x y f each; unfold c0, c1, c2, E; rewrite (Rmult_comm _ x), (Rmult_comm _ y), <- !mean_times, <- !mean_plus.
    now apply mean_ext. }
  etransitivity; [|etransitivity; [apply (one_draw c0 c1 c2 d)|]]; apply sum_ext; intros a _; f_equal;
    destruct (correct a) eqn:side.
  - set (u' X := u (S X) + v (S X) * h a + w (S X) * h a ^ 2); set (v' X := v (S X) + 2 * w (S X) * h a).
    rewrite <- (combined _ _ (fun X => u' X + v' X * (first * INR X) + w (S X) * square X))
      by (intros; unfold u', v'; ring).
    etransitivity; [|apply (IH u' v' (fun X => w (S X)))].
    apply mean_ext; intros; rewrite count_cons, side; unfold u', v', over_group; simpl; ring.
  - etransitivity; [|apply IH].
    apply mean_ext; intros; rewrite count_cons, side; unfold over_group; simpl; rewrite supported by assumption; ring.
  - rewrite <- (combined _ _ (fun X => u (S X) + v (S X) * (first * INR (S X)) + w (S X) * square (S X)))
      by (intros; unfold square; rewrite S_INR; ring).
    apply mean_ext; intros; now rewrite count_cons, side.
  - apply mean_ext; intros; now rewrite count_cons, side.
Qed.

End Moments.
End Policy.
