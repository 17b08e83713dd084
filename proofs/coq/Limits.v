(** Limits at 0 from above. *)

From Tailmiss Require Export Tactics.

Lemma near_below d : 0 < d -> near_zero (fun x => x < d).
Proof. intros; exists d; split; intros; lra. Qed.

Lemma near_both {A B : R -> Prop} : near_zero A -> near_zero B -> near_zero (fun x => A x /\ B x).
Proof.
  intros (a & ? & in_a) (b & ? & in_b); exists (Rmin a b); split; [now apply Rmin_pos|].
  generalize (Rmin_l a b) (Rmin_r a b); intros; split; [apply in_a | apply in_b]; lra.
Qed.

Lemma near_weaken {A B : R -> Prop} : near_zero A -> (forall x, 0 < x -> A x -> B x) -> near_zero B.
Proof. intros (d & ? & in_a) follows; exists d; split; [assumption|]. intros; apply follows; [lra | auto]. Qed.

Lemma smooth_tends (f : R -> R) : ex_derive f 0 -> tends_to f (f 0).
Proof.
  intros smooth e positive.
  apply ex_derive_Reals_0, derivable_continuous_pt in smooth.
  destruct (smooth e positive) as (d & ? & close); exists d; split; [assumption|].
  intros x range; apply close; repeat split; [lra|].
  simpl; unfold R_dist; rewrite Rabs_right; lra.
Qed.

Lemma smooth_is_bounded (f : R -> R) : ex_derive f 0 -> near_zero (fun x => Rabs (f x) <= Rabs (f 0) + 1).
Proof.
  intros smooth; apply (near_weaken (smooth_tends f smooth 1 Rlt_0_1)); intros x _.
  generalize (Rabs_triang_inv (f x) (f 0)); lra.
Qed.

Lemma log_grows k bound : 0 < k -> near_zero (fun x => bound < ln (k / x)).
Proof.
  intros; generalize (exp_pos bound); intros.
  apply (near_weaken (near_below (k / exp bound) ltac:(now apply Rdiv_lt_0_compat))); intros x ? small.
  rewrite <- (ln_exp bound) at 1; apply ln_increasing; [assumption|].
  apply Rlt_div_r in small; [apply Rlt_div_r|]; lra.
Qed.

(** A bounded amount over log (k/x) does not change a limit. *)
Lemma tends_despite f g limit k bound :
  0 < k -> tends_to f limit -> near_zero (fun x => Rabs ((g x - f x) * ln (k / x)) <= bound) -> tends_to g limit.
Proof.
  intros positive tends bounded e ?.
  assert (half : 0 < e / 2) by lra.
  apply (near_weaken (near_both (near_both (tends _ half) bounded) (log_grows k (bound / (e / 2)) positive))).
  intros x _ ((close & small) & large); apply Rlt_div_l in large; [|assumption].
  assert (0 <= bound) by (eapply Rle_trans; [apply Rabs_pos | exact small]).
  assert (0 < ln (k / x)) by nra.
  rewrite Rabs_mult, (Rabs_right (ln _)) in small by lra.
  assert (Rabs (g x - f x) < e / 2) by nra.
  replace (g x - limit) with (g x - f x + (f x - limit)) by ring.
  generalize (Rabs_triang (g x - f x) (f x - limit)); lra.
Qed.
