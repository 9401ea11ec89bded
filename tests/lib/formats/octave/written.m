% Octave 7 wrote the other files here from this script. See ../binary.c for what their names mean.
G = [1 2 3; 4 5 6];
save -v4 matrix-v4.mat G
save -v6 matrix-v6.mat G
save -v7 matrix-v7.mat G
save -text matrix-text.mat G
save -ascii matrix-ascii.txt G
csvwrite('matrix.csv', G);
C = G * (1 - 2i);
csvwrite('complex.csv', C);
save -v7 complex.mat C
S = sparse(G);
save -v7 matrix-sparse.mat S
save -text other-text.mat S
T = permute(reshape(1:24, 4, 3, 2), [2 1 3]);
save -v7 stack.mat T
