(** [floor] and [ceiling]. *)

From Tailmiss Require Export Tactics.

Lemma floor_bounds x : floor x <= x < floor x + 1.
Proof. unfold floor; generalize (base_Int_part x); lra. Qed.

Lemma whole_gap a b : IZR a < IZR b -> IZR a + 1 <= IZR b.
Proof. intros less; apply lt_IZR in less; rewrite <- plus_IZR; apply IZR_le; lia. Qed.

Lemma floor_is n x : IZR n <= x < IZR n + 1 -> floor x = IZR n.
Proof.
  generalize (floor_bounds x) (whole_gap n (Int_part x)) (whole_gap (Int_part x) n); unfold floor; lra.
Qed.

Lemma floor_shift n x : floor (INR n + x) = INR n + floor x.
Proof.
  generalize (floor_bounds x); rewrite INR_IZR_INZ; unfold floor at 1 2 4; intros.
  rewrite <- plus_IZR; apply floor_is; rewrite plus_IZR; lra.
Qed.

Lemma ceiling_bounds x : x <= ceiling x < x + 1.
Proof. unfold ceiling; generalize (floor_bounds (- x)); lra. Qed.

Lemma ceiling_is_whole x : exists n, ceiling x = IZR n.
Proof. exists (- Int_part (- x))%Z; now rewrite opp_IZR. Qed.

Lemma ceiling_at_most n x : x <= INR n -> ceiling x <= INR n.
Proof.
  generalize (ceiling_bounds x); destruct (ceiling_is_whole x) as [c ->]; rewrite INR_IZR_INZ.
  generalize (whole_gap (Z.of_nat n) c); lra.
Qed.

Lemma ceiling_above n x : INR n < x -> INR n + 1 <= ceiling x.
Proof.
  generalize (ceiling_bounds x); destruct (ceiling_is_whole x) as [c ->]; rewrite INR_IZR_INZ.
  generalize (whole_gap (Z.of_nat n) c); lra.
Qed.

Definition round_up (x : R) : nat := Z.to_nat (- Int_part (- x)).

Lemma round_up_is_ceiling x : 0 <= x -> INR (round_up x) = ceiling x.
Proof.
  intros; unfold round_up; rewrite INR_IZR_INZ, Z2Nat.id; [apply opp_IZR|].
  apply le_IZR; rewrite opp_IZR; generalize (ceiling_bounds x); unfold ceiling, floor; lra.
Qed.
