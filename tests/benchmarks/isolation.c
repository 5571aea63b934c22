/* Textbook negamax on Isolation 7x7 with bitboards and the `improved` evaluator.
 * It searches the same tree as plylab, in the same order, and counts nodes the same way. */
#include <stdint.h>
#include <stdlib.h>

#define SIDE 7
#define CELLS (SIDE * SIDE)
#define WIN 10000

static uint64_t jumps[CELLS];
static int64_t nodes;

static int improved(uint64_t free, int mover, int other) {
    return __builtin_popcountll(jumps[mover] & free) - __builtin_popcountll(jumps[other] & free);
}

static int minimax(uint64_t free, int mover, int other, int ply, int depth) {
    nodes++;
    uint64_t moves = jumps[mover] & free;
    if (!moves) return -WIN + ply;
    if (depth == 0) return improved(free, mover, other);
    int best = -2 * WIN;
    for (; moves; moves &= moves - 1) {
        int move = __builtin_ctzll(moves);
        int value = -minimax(free ^ (1ULL << move), other, move, ply + 1, depth - 1);
        if (value > best) best = value;
    }
    return best;
}

static int alphabeta(uint64_t free, int mover, int other, int ply, int depth, int alpha, int beta) {
    nodes++;
    uint64_t moves = jumps[mover] & free;
    if (!moves) return -WIN + ply;
    if (depth == 0) return improved(free, mover, other);
    int best = -2 * WIN;
    for (; moves; moves &= moves - 1) {
        int move = __builtin_ctzll(moves);
        int value = -alphabeta(free ^ (1ULL << move), other, move, ply + 1, depth - 1, -beta, -alpha);
        if (value > best) best = value;
        if (best > alpha) alpha = best;
        if (alpha >= beta) break;
    }
    return best;
}

/* Make ready for a search, and return the cells that are free after these two moves. */
static uint64_t set_up(int first_move, int second_move) {
    for (int from = 0; from < CELLS; from++) {
        jumps[from] = 0;
        for (int to = 0; to < CELLS; to++)
            if (abs((from / SIDE - to / SIDE) * (from % SIDE - to % SIDE)) == 2)
                jumps[from] |= 1ULL << to;
    }
    nodes = 0;
    return ((1ULL << CELLS) - 1) ^ (1ULL << first_move) ^ (1ULL << second_move);
}

/* Search after one move by each side. Returns the nodes visited, and stores the value. */
int64_t search(int prune, int first_move, int second_move, int depth, int *value) {
    uint64_t free = set_up(first_move, second_move);
    *value = prune ? alphabeta(free, first_move, second_move, 0, depth, -2 * WIN, 2 * WIN)
                   : minimax(free, first_move, second_move, 0, depth);
    return nodes;
}
