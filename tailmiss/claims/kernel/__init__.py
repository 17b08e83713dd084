"""Have Coq's kernel check the proofs in proofs/coq against statements that are printed from the claims."""
