/* Textbook iterative deepening on Isolation 7x7, with killers, a static order and perhaps a table.
 * Its hash and its rules of replacement are plylab's, so that both visit the same nodes. */
#include "isolation.c"

#include <string.h>

#define MAX_PLY 64
#define NO_MOVE (-1)
#define INFINITE (2 * WIN)

typedef struct {
    uint64_t key;
    int16_t lower, upper;
    int8_t move, depth, guessed;
    uint8_t age; /* An entry of an earlier search counts as empty, which saves clearing them all. */
} Entry;

static Entry *table;
static uint64_t table_size;
static uint8_t age;
static int killers[MAX_PLY][2];
static int64_t guesses;

static uint64_t scramble(uint64_t x) {
    x += 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return (x ^ (x >> 31)) >> 2;
}

/* The table counts a win's distance from the position, and a search counts it from the root. */
static int further(int value, int plies) {
    if (abs(value) < WIN - MAX_PLY || abs(value) == INFINITE) return value;
    return value > 0 ? value - plies : value + plies;
}

static int ordered(uint64_t free, int mover, int other, int ply, int depth, int alpha, int beta) {
    nodes++;
    uint64_t moves = jumps[mover] & free;
    if (!moves) return -WIN + ply;
    if (depth == 0) {
        guesses++;
        return improved(free, mover, other);
    }

    int table_move = NO_MOVE;
#ifdef WITH_TABLE
    int first_alpha = alpha;
    int64_t first_guesses = guesses;
    uint64_t key = scramble(free) ^ scramble((mover * 512 + other) ^ 0x2545F4914F6CDD1D);
    Entry *entry = &table[(scramble(key) >> 31) * table_size >> 31];
    if (entry->age == age && entry->key == key) {
        table_move = entry->move;
        int lower = further(entry->lower, ply), upper = further(entry->upper, ply);
        int answers = entry->depth == depth || (entry->depth < depth && !entry->guessed);
        if (answers && ply > 0 && (lower >= beta || upper <= alpha || lower == upper)) {
            guesses += entry->guessed;
            return lower >= beta ? lower : upper;
        }
    }
#endif

    int list[8], scores[8], count = 0;
    for (; moves; moves &= moves - 1) {
        int move = __builtin_ctzll(moves);
        int score = improved(free ^ (1ULL << move), move, other);
        if (move == table_move) score += 300;
        else if (move == killers[ply][0]) score += 200;
        else if (move == killers[ply][1]) score += 100;
        int place = count++;
        for (; place > 0 && scores[place - 1] < score; place--) {
            list[place] = list[place - 1];
            scores[place] = scores[place - 1];
        }
        list[place] = move;
        scores[place] = score;
    }

    int best = -INFINITE, best_move = NO_MOVE;
    for (int rank = 0; rank < count; rank++) {
        int move = list[rank];
        int value = -ordered(free ^ (1ULL << move), other, move, ply + 1, depth - 1, -beta, -alpha);
        if (value > best) best = value;
        if (value > alpha) {
            alpha = value;
            best_move = move;
        }
        if (alpha >= beta) {
            if (killers[ply][0] != move) {
                killers[ply][1] = killers[ply][0];
                killers[ply][0] = move;
            }
            break;
        }
    }

#ifdef WITH_TABLE
    int lower = best > first_alpha ? further(best, -ply) : -INFINITE;
    int upper = best < beta ? further(best, -ply) : INFINITE;
    int guessed = guesses != first_guesses;
    if (entry->age == age && entry->key == key) {
        if (best_move == NO_MOVE) best_move = entry->move;
        if (entry->depth == depth) {
            if (entry->lower > lower) lower = entry->lower;
            if (entry->upper < upper) upper = entry->upper;
            guessed |= entry->guessed;
        }
    }
    *entry = (Entry){key, lower, upper, best_move, depth, guessed, age};
#endif
    return best;
}

/* Deepen after one move by each side. Returns the nodes visited, and stores the last value. */
int64_t deepen(int entries, int first_move, int second_move, int last_depth, int *value) {
    uint64_t free = set_up(first_move, second_move);
    if (!table) table = calloc(table_size = entries, sizeof(Entry));
    if (++age == 0) {
        memset(table, 0, table_size * sizeof(Entry));
        age = 1;
    }
    memset(killers, NO_MOVE, sizeof killers);
    for (int depth = 1; depth <= last_depth; depth++) {
        *value = ordered(free, first_move, second_move, 0, depth, -INFINITE, INFINITE);
        if (abs(*value) >= WIN - MAX_PLY) break;
    }
    return nodes;
}
