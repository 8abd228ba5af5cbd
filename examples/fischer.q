// No two processes are in the critical section together.
A[] forall (i : name_t) forall (j : name_t) P(i).cs and P(j).cs imply i == j

// The critical section is used.
E<> P(1).cs

// Whoever is inside has its name in the shared variable.
A[] forall (i : name_t) P(i).cs imply owner == i
