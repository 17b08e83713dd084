(** Tactics that open a claim of Statements.v, and a small policy that meets the claims' hypotheses. *)

From Coq Require Export Lra Lia Psatz.
From Tailmiss Require Export Model.

Ltac head term := lazymatch term with ?f _ => head f | _ => term end.

(** The claim's abbreviations move into the context, under their own names. *)
Ltac open_claim :=
  lazymatch goal with |- holds ?claim => let name := head claim in cbv beta delta [name] end;
  repeat lazymatch goal with
  | |- holds (let x := ?value in @?body x) =>
      let x := fresh x in change (let x := value in holds (body x)); intro x; cbv beta
  end;
  cbv beta iota delta [holds given conclusion defined].

Ltac conjuncts := repeat lazymatch goal with |- _ /\ _ => split end.

(** For the conditions of [defined], which are mostly that a divisor is not 0. *)
Ltac routine :=
  lazymatch goal with
  | |- _ /\ _ => split; routine
  | |- forall _, _ => intro; routine
  | |- ?condition =>
      solve [assumption | exact I | lia | lra | apply pow_nonzero; lra | apply not_0_INR; lia
            | let name := head condition in is_var name; unfold name; routine]
  end.

Definition example (a : nat) : R := nth a (0 :: 1 / 4 :: 1 / 4 :: 1 / 2 :: nil) 0.
Definition first_two (a : nat) : bool := a <=? 2.
Definition only_first (a : nat) : bool := a =? 1.

Lemma example_is_distribution : distribution 3 example.
Proof.
  split.
  - intros [|[|[|[|a]]]] range; unfold example; simpl; lra || lia.
  - unfold sum, example; simpl; lra.
Qed.

Lemma example_has_subset : subset only_first first_two.
Proof. intros [|[|a]]; easy. Qed.

Lemma occurs_everywhere place claim : given claim -> List.Forall (fun premise => premise) (premises claim) ->
  occurs place claim.
Proof.
  intros met all; split; [exact met|].
  revert place; induction all; intros [|place]; simpl; auto.
Qed.

Ltac calculate :=
  conjuncts;
  solve [exact I | exact example_is_distribution | exact example_has_subset | lia | reflexivity
        | unfold mass, sum, example; simpl; lra].

(** The values that were given meet the hypotheses and every premise. *)
Ltac example_meets_all :=
  apply occurs_everywhere;
  [> hnf; cbv zeta beta; calculate
   | lazymatch goal with |- List.Forall ?P ?l => let l := eval hnf in l in change (List.Forall P l) end;
     repeat apply Forall_cons; try apply Forall_nil; cbv zeta beta; calculate].
