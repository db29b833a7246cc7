//! What can be worked out from a ground task before it is searched.
