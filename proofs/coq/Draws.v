(** Means over independent draws. Everything here follows from the definition of [mean]. *)

From Tailmiss Require Export Binomial.

Definition others (set : nat -> bool) (a : nat) : bool := negb (set a).
Definition nothing (a : nat) : bool := false.

Lemma has_count set g : has set g = (0 <? count set g).
Proof. unfold has, count; induction g as [|a g IH]; simpl; [|destruct (set a)]; auto. Qed.

Lemma has_nothing g : has nothing g = false.
Proof. now induction g. Qed.

Lemma has_either one other g : has (fun a => one a || other a) g = has one g || has other g.
Proof.
  unfold has; induction g as [|a g IH]; simpl; [reflexivity|].
  rewrite IH; now destruct (one a), (other a), (existsb one g).
Qed.

Section Policy.
Context {K : nat} {p : nat -> R}.

Lemma mean_ext N f h : (forall g, length g = N -> f g = h g) -> mean K p N f = mean K p N h.
Proof.
  revert f h; induction N as [|N IH]; intros f h each; simpl; [auto|].
  apply sum_ext; intros; f_equal; apply IH; intros; apply each; simpl; lia.
Qed.

Lemma mean_times N c f : mean K p N (fun g => c * f g) = c * mean K p N f.
Proof.
  revert f; induction N as [|N IH]; intros f; simpl; [reflexivity|].
  gather; apply sum_ext; intros; rewrite IH; ring.
Qed.

Lemma mean_plus N f h : mean K p N (fun g => f g + h g) = mean K p N f + mean K p N h.
Proof.
  revert f h; induction N as [|N IH]; intros f h; simpl; [reflexivity|].
  gather; apply sum_ext; intros; rewrite IH; ring.
Qed.

Lemma mean_linear N u v f h whole :
  (forall g, whole g = u * f g + v * h g) -> mean K p N whole = u * mean K p N f + v * mean K p N h.
Proof. intros; rewrite <- !mean_times, <- mean_plus; now apply mean_ext. Qed.

Lemma mean_sum N n f : mean K p N (fun g => sum 1 n (f g)) = sum 1 n (fun j => mean K p N (fun g => f g j)).
Proof.
  induction n as [|n IH].
  - rewrite (mean_ext _ _ (fun g => 0 * 0)), mean_times by (intros; rewrite sum_empty by lia; ring).
    rewrite sum_empty by lia; ring.
  - rewrite sum_last, <- IH, <- mean_plus by lia; apply mean_ext; intros; apply sum_last; lia.
Qed.

(** The law of a set's count, together with the event that no draw lies in [absent]. *)
Lemma mean_by_count absent set N f :
  mean K p N (fun g => ind (negb (has absent g)) * f (count set g) (count (others set) g)) =
  binomial_sum N (mass K p (fun a => set a && negb (absent a))) (mass K p (fun a => others set a && negb (absent a))) f.
Proof.
  revert f; induction N as [|N IH]; intros f.
  - rewrite binomial_sum_start; simpl; unfold count; simpl; ring.
  - rewrite binomial_sum_step, <- !IH, !(Rmult_comm (mass _ _ _)); unfold mass; cbn [mean]; gather.
    apply sum_ext; intros a _; unfold has, count, others; simpl.
    destruct (absent a), (set a); simpl; rewrite ?mean_times; ring.
Qed.

Lemma mass_ext one other : (forall a, one a = other a) -> mass K p one = mass K p other.
Proof. intros each; apply sum_ext; intros; now rewrite each. Qed.

Lemma mass_nothing : mass K p nothing = 0.
Proof. apply sum_zero; intros; simpl; ring. Qed.

Lemma mass_without set part : subset part set ->
  mass K p (fun a => set a && negb (part a)) = mass K p set - mass K p part.
Proof.
  intros inside; unfold mass; gather; apply sum_ext; intros a _; specialize (inside a).
  destruct (part a); [rewrite inside by reflexivity | destruct (set a)]; simpl; ring.
Qed.

Lemma mass_without_action set j :
  (1 <= j <= K)%nat -> mass K p (fun a => set a && negb (j =? a)) = mass K p set - ind (set j) * p j.
Proof.
  intros range; rewrite <- (sum_single 1 K j (fun a => ind (set a) * p a) range).
  unfold mass; gather; apply sum_ext; intros a _; rewrite (Nat.eqb_sym a).
  destruct (set a), (j =? a); simpl; ring.
Qed.

Hypothesis policy : distribution K p.

Lemma mass_others set : mass K p (others set) = 1 - mass K p set.
Proof.
  rewrite <- (proj2 policy); unfold mass, others; gather; apply sum_ext; intros a _.
  destruct (set a); simpl; ring.
Qed.

Lemma action_within_mass set j : (1 <= j <= K)%nat -> set j = true -> 0 <= p j <= mass K p set.
Proof.
  intros range inside; split; [now apply policy|].
  assert (rest : 0 <= mass K p (fun a => set a && negb (j =? a))).
  { apply sum_nonnegative; intros; apply Rmult_le_pos; [apply ind_bounds | now apply policy]. }
  rewrite mass_without_action, inside in rest by assumption; simpl in rest; lra.
Qed.

(** The count of a set is binomial. *)
Lemma mean_of_count set N f :
  mean K p N (fun g => f (count set g)) = binomial_sum N (mass K p set) (1 - mass K p set) (fun k _ => f k).
Proof.
  rewrite (mean_ext _ _ (fun g => ind (negb (has nothing g)) * f (count set g)))
    by (intros; rewrite has_nothing; simpl; ring).
  rewrite (mean_by_count nothing set N (fun k _ => f k)), <- mass_others.
  f_equal; apply mass_ext; intros; apply andb_true_r.
Qed.

Lemma chance_of_count set N k :
  (k <= N)%nat ->
  chance K p N (fun g => count set g =? k) = choose N k * mass K p set ^ k * (1 - mass K p set) ^ (N - k).
Proof. intros; unfold chance; now rewrite (mean_of_count set N (fun c => ind (c =? k))), binomial_sum_single. Qed.

Lemma chance_of_none set N : chance K p N (fun g => negb (has set g)) = (1 - mass K p set) ^ N.
Proof.
  transitivity (chance K p N (fun g => count set g =? 0)).
  - apply mean_ext; intros; rewrite has_count; now destruct (count set g).
  - rewrite chance_of_count, choose_none, Nat.sub_0_r by lia; ring.
Qed.

Lemma chance_of_some set N : chance K p N (has set) = 1 - (1 - mass K p set) ^ N.
Proof.
  unfold chance; rewrite (mean_linear N 1 (-1) (fun g => ind (negb (has nothing g))) (fun g => ind (negb (has set g)))).
  - fold (chance K p N (fun g => negb (has nothing g))) (chance K p N (fun g => negb (has set g))).
    rewrite !chance_of_none, mass_nothing, Rminus_0_r, pow1; ring.
  - intros g; rewrite has_nothing; destruct (has set g); simpl; ring.
Qed.

End Policy.
