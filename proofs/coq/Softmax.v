(** One update of a softmax policy: R1 to R4. *)

From Tailmiss Require Import Sums Statements.

Lemma is_derive_equal (f : R -> R) (x a b : R) : is_derive f x a -> a = b -> is_derive f x b.
Proof. now intros ? <-. Qed.

Lemma is_derive_sum n (f : nat -> R -> R) (slope : nat -> R) :
  (forall a, is_derive (f a) 0 (slope a)) -> is_derive (fun t => sum 1 n (fun a => f a t)) 0 (sum 1 n slope).
Proof.
  intros each; induction n as [|n IH]; [apply (is_derive_const 0)|].
  apply (is_derive_ext (fun t => sum 1 n (fun a => f a t) + f (S n) t)); [intros; now rewrite sum_last by lia|].
  rewrite sum_last by lia; now apply @is_derive_plus.
Qed.

Lemma is_derive_weighted n w (f : nat -> R -> R) slope :
  (forall a, is_derive (f a) 0 (slope a)) ->
  is_derive (fun t => sum 1 n (fun a => w a * f a t)) 0 (sum 1 n (fun a => w a * slope a)).
Proof. intros; apply (is_derive_sum n (fun a t => w a * f a t)); intros; now apply is_derive_scal. Qed.

Section Logits.
Variables (K : nat) (z : nat -> R).
Hypothesis some_action : (1 <= K)%nat.
Let p := softmax K z.

Lemma normaliser_positive : 0 < normaliser K z.
Proof.
  unfold normaliser; rewrite sum_first by assumption.
  apply Rplus_lt_le_0_compat; [|apply sum_nonnegative; left]; apply exp_pos.
Qed.

Section Step.
Variable dz : nat -> R.
Let mean_step := sum 1 K (fun j => dz j * p j).

Lemma term_rate a : is_derive (fun t => exp (moved z dz t a)) 0 (dz a * exp (z a)).
Proof. unfold moved; auto_derive; [exact I | rewrite Rmult_0_l, Rplus_0_r; ring]. Qed.

(** Anything that is divided by the moving normaliser. *)
Lemma quotient_rate (f : R -> R) slope :
  is_derive f 0 slope ->
  is_derive (fun t => f t / normaliser K (moved z dz t)) 0 ((slope - f 0 * mean_step) / normaliser K z).
Proof.
  intros above; generalize normaliser_positive; intros positive.
  assert (start : normaliser K (moved z dz 0) = normaliser K z) by (apply sum_ext; intros; unfold moved; f_equal; ring).
  assert (below : is_derive (fun t => normaliser K (moved z dz t)) 0 (normaliser K z * mean_step)).
  { eapply is_derive_equal; [apply (is_derive_sum K _ _ term_rate)|].
    unfold mean_step; gather; apply sum_ext; intros; unfold p, softmax; field; lra. }
  eapply is_derive_equal; [apply (is_derive_div _ _ _ _ _ above below) | cbv beta]; rewrite start; [|field]; lra.
Qed.

(** The derivative of the softmax. *)
Lemma softmax_rate a : is_derive (fun t => softmax K (moved z dz t) a) 0 ((dz a - mean_step) * p a).
Proof.
  eapply is_derive_equal; [apply (quotient_rate _ _ (term_rate a))|].
  unfold moved, p, softmax, Rdiv; rewrite Rmult_0_l, Rplus_0_r; ring.
Qed.

Lemma weighted_rate w :
  is_derive (fun t => sum 1 K (fun a => w a * softmax K (moved z dz t) a)) 0
    (sum 1 K (fun j => dz j * w j * p j) - sum 1 K (fun j => w j * p j) * mean_step).
Proof.
  eapply is_derive_equal; [apply (is_derive_weighted K w _ _ softmax_rate)|].
  rewrite (Rmult_comm _ mean_step); gather; apply sum_ext; intros; ring.
Qed.

Lemma drift_rate set :
  is_derive (fun t => mass K (fun a => exp (moved z dz t a) / normaliser K z) set) 0
    (sum 1 K (fun j => dz j * ind (set j) * p j)).
Proof.
  eapply is_derive_equal.
  - apply (is_derive_weighted K _ (fun a t => exp (moved z dz t a) / normaliser K z) (fun a => dz a * p a)); intros a.
    unfold moved, p, softmax; auto_derive; [exact I | rewrite Rmult_0_l, Rplus_0_r; unfold Rdiv; ring].
  - apply sum_ext; intros; ring.
Qed.

Lemma coupling_rate set :
  is_derive (fun t => mass K (fun a => exp (z a) / normaliser K (moved z dz t)) set) 0 (- mean_step * mass K p set).
Proof.
  eapply is_derive_equal.
  - apply (is_derive_weighted K _ _ _ (fun a => quotient_rate _ 0 (is_derive_const (exp (z a)) 0))).
  - unfold mass; gather; apply sum_ext; intros; unfold p, softmax, Rdiv; ring.
Qed.

End Step.

Lemma surrogate_rate N rewards i :
  (1 <= i <= K)%nat ->
  is_derive (fun t => surrogate K N rewards (moved z (unit_step i) t)) 0
    (/ INR N * (p i * (rewards i - sum 1 K (fun j => rewards j * p j)))).
Proof.
  intros range; unfold surrogate; eapply is_derive_ext; [intros t; apply Rmult_comm|].
  apply is_derive_scal; eapply is_derive_equal; [apply weighted_rate|].
  unfold unit_step; rewrite (sum_ext 1 K _ (fun j => ind (j =? i) * (rewards j * p j))) by (intros; ring).
  rewrite !sum_single by assumption; ring.
Qed.

Lemma ascent_formula eta N rewards i :
  (1 <= i <= K)%nat ->
    ascent K eta N rewards z i = eta / INR N * p i * (rewards i - sum 1 K (fun j => rewards j * p j)).
Proof. intros; unfold ascent; erewrite is_derive_unique by (now apply surrogate_rate); unfold Rdiv; ring. Qed.

Section Group.
Variables (correct : nat -> bool) (group : list nat) (N : nat) (R_c R_w eta : R).
Let c j := ind (correct j).
Let s j := ind (is_sampled group j).
Let dz := ascent K eta N (reward_of correct R_c R_w group) z.
Let S_R := sum 1 K (fun j => (1 - c j) * s j * p j) * R_w + sum 1 K (fun j => c j * s j * p j) * R_c.

(** The reward is constant on each of the four kinds of action, and so is the weight w. *)
Lemma by_kinds (w : bool -> bool -> R) f :
  (forall j, f j = dz j * w (correct j) (is_sampled group j) * p j) ->
  sum 1 K f =
  eta / INR N * (w true true * (R_c - S_R) * sum 1 K (fun j => c j * s j * p j ^ 2)
                 + w false true * (R_w - S_R) * sum 1 K (fun j => (1 - c j) * s j * p j ^ 2)
                 - w true false * S_R * sum 1 K (fun j => (1 - s j) * c j * p j ^ 2)
                 - w false false * S_R * sum 1 K (fun j => (1 - c j) * (1 - s j) * p j ^ 2)).
Proof.
  assert (baseline : sum 1 K (fun j => reward_of correct R_c R_w group j * p j) = S_R).
  { unfold S_R; rewrite (Rmult_comm _ R_w), (Rmult_comm _ R_c); gather; apply sum_ext; intros j _.
    unfold reward_of, c, s; destruct (correct j), (is_sampled group j); simpl; ring. }
  intros each; clearbody S_R; gather; apply sum_ext; intros j range.
  rewrite each; unfold dz; rewrite ascent_formula, baseline by assumption.
  unfold reward_of, c, s; destruct (correct j), (is_sampled group j); simpl; ring.
Qed.

End Group.
End Logits.

Theorem R1 : Statements.R1.
Proof.
  split; [|intros; exists 1%nat, example, example, 1%nat, 1%nat, 1; example_meets_all].
  intros K z rewards i N eta; open_claim; intros (some & _ & range); conjuncts; try routine.
  - unfold Delta_z_i; rewrite ascent_formula by lia; unfold R_i, S_R, p_i, Rdiv; ring.
  - eexists; apply surrogate_rate; lia.
Qed.

Theorem R2 : Statements.R2.
Proof.
  split; [|intros; exists 1%nat, example, example, first_two, 1%nat; example_meets_all].
  intros K z dz member i; open_claim; intros (some & _).
  generalize (softmax_rate K z some dz i) (weighted_rate K z some dz (fun a => ind (member a))); intros one set.
  conjuncts; [now apply is_derive_unique | now apply is_derive_unique | eexists; exact one | eexists; exact set].
Qed.

Ltac example_group := intros; exists 3%nat, example, first_two, (1 :: 3 :: nil)%nat, 2%nat, 1, (-1), 1;
  example_meets_all.

Theorem R3 : Statements.R3.
Proof.
  split; [|example_group].
  intros K z correct group N R_c R_w eta; open_claim; intros (some & ? & _).
  set (dz := ascent K eta N (reward_of correct R_c R_w group) z).
  generalize (weighted_rate K z some dz (fun a => ind (correct a))); intros rate.
  conjuncts; [|routine | eexists; exact rate].
  etransitivity; [apply is_derive_unique, rate|]; cbv beta.
  rewrite (by_kinds K z some correct group N R_c R_w eta (fun c _ => ind c) (fun j => dz j * _ * _)) by reflexivity.
  rewrite (by_kinds K z some correct group N R_c R_w eta (fun _ _ => 1) (fun j => dz j * _))
    by (intros; unfold dz; ring).
  unfold Q_neg, S_R, A2, B2, U_pos2, U_neg2, P_pos, P_neg, Q_pos, sampled, p, Rdiv; cbn [ind]; ring.
Qed.

(** Proposition 3.2. *)
Theorem R4 : Statements.R4.
Proof.
  split; [|example_group].
  intros K z correct group N R_c R_w eta; open_claim; intros (some & ? & _).
  set (dz := ascent K eta N (reward_of correct R_c R_w group) z).
  set (unsampled a := correct a && negb (is_sampled group a)).
  assert (its_mass : mass K p unsampled = Q_upos).
  { apply sum_ext; intros j _; unfold unsampled, sampled; destruct (correct j), (is_sampled group j); simpl; ring. }
  assert (own : sum 1 K (fun j => dz j * ind (unsampled j) * p j) = 0 - S_R * U_pos2 * eta / INR N).
  { rewrite (by_kinds K z some correct group N R_c R_w eta (fun c s => ind (c && negb s))) by reflexivity.
    unfold S_R, U_pos2, P_pos, P_neg, sampled, p, Rdiv; cbn [ind andb negb]; ring. }
  assert (all : sum 1 K (fun j => dz j * p j) = (A2 * (R_c - S_R) + B2 * (R_w - S_R) - S_R * U2) * eta / INR N).
  { rewrite (by_kinds K z some correct group N R_c R_w eta (fun _ _ => 1)) by (intros; unfold dz, p; ring).
    unfold U2, S_R, A2, B2, U_pos2, U_neg2, P_pos, P_neg, sampled, p, Rdiv; ring. }
  generalize (weighted_rate K z some dz (fun a => ind (unsampled a))); intros of_both.
  generalize (drift_rate K z dz unsampled) (coupling_rate K z some dz unsampled); intros of_drift of_coupling.
  conjuncts; [..|routine | eexists; exact of_both | eexists; exact of_drift | eexists; exact of_coupling].
  - etransitivity; [apply is_derive_unique, of_both|].
    change (sum 1 K (fun j => dz j * ind (unsampled j) * p j) - mass K p unsampled * sum 1 K (fun j => dz j * p j) =
            (0 - (A2 * (R_c - S_R) + B2 * (R_w - S_R) - S_R * U2) * Q_upos - S_R * U_pos2) * eta / INR N).
    rewrite own, all, its_mass; unfold Rdiv; ring.
  - rewrite <- own; now apply is_derive_unique.
  - transitivity (- sum 1 K (fun j => dz j * p j) * mass K p unsampled); [now apply is_derive_unique|].
    rewrite all, its_mass; unfold Rdiv; ring.
Qed.
