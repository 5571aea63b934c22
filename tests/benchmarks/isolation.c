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

/* Play a game on from one move by each side, taking the first of equal moves, and keep no record.
 * Returns the nodes visited, and stores whether the side to move won. */
static int64_t play(uint64_t free, int mover, int other, int own_depth, int their_depth, int *won) {
    nodes = 0;
    for (*won = 0; jumps[mover] & free; *won ^= 1) {
        int alpha = -2 * WIN, best_move = 0, depth = own_depth;
        nodes++;
        for (uint64_t moves = jumps[mover] & free; moves; moves &= moves - 1) {
            int move = __builtin_ctzll(moves);
            int value = -alphabeta(free ^ (1ULL << move), other, move, 1, depth - 1, -2 * WIN, -alpha);
            if (value > alpha) alpha = value, best_move = move;
        }
        free ^= 1ULL << best_move, mover = other, other = best_move;
        own_depth = their_depth, their_depth = depth;
    }
    return nodes;
}

/* Play both games of each opening, which is two cells. Returns the nodes, and stores the agent's wins. */
int64_t match(const int *openings, int pairs, int agent_depth, int opponent_depth, int *wins) {
    uint64_t board = set_up(0, 1) | 3;
    int64_t total = 0;
    *wins = 0;
    for (const int *cells = openings; cells < openings + 2 * pairs; cells += 2) {
        uint64_t free = board ^ (1ULL << cells[0]) ^ (1ULL << cells[1]);
        int won;
        total += play(free, cells[0], cells[1], agent_depth, opponent_depth, &won);
        *wins += won;
        total += play(free, cells[0], cells[1], opponent_depth, agent_depth, &won);
        *wins += !won;
    }
    return total;
}
