/* post.h: the post over MPI_COMM_WORLD. */
#pragma once

#include "cluster/post.h"

struct post *mpi_post_open(void);
