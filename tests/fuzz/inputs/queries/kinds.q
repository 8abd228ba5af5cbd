sup{P(1).asking}: P(1).x, owner
P(1).asking --> P(1).waiting within 3
AG (EF (P(2).cs and P(2).x - P(1).x > 1)) or E(not deadlock U exists (i : name_t) P(i).cs)
bounds: (sum (i : name_t) P(i).cs) * 2 % 3
E[] owner != 1
