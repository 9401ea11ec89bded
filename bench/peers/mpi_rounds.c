/* The benchmark network in MPI, with one MPI_Allgather an exchange. Start-up is not timed. */
#include "rounds.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const shape s = shape_from(argc, argv, ranks);
    const block b = block_new(s, rank);
    double *heard = doubles(s.share * ranks);
    MPI_Allgather(b.outputs, s.share, MPI_DOUBLE, heard, s.share, MPI_DOUBLE, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD); /* the connections are open from here on */
    const double start = MPI_Wtime();
    for (int exchange = 0; exchange < s.exchanges; exchange++) {
        block_step(s, &b, heard);
        MPI_Allgather(b.outputs, s.share, MPI_DOUBLE, heard, s.share, MPI_DOUBLE, MPI_COMM_WORLD);
    }
    if (rank == 0) {
        report(s, heard, MPI_Wtime() - start);
    }
    MPI_Finalize();
    return 0;
}
