/* Textbook expectiminimax on EinStein würfelt nicht!, with plylab's packed pieces and its `race`. */
#include <stdint.h>

#define ONES 0x41041041LL /* the lowest bit of each piece's field */
static const int STEPS[3] = {1, 5, 6};
static int lower[64][6], higher[64][6], promise_at[26], open_steps[26];
static int64_t nodes;

static inline int64_t nonzero(int64_t pieces) { return (pieces + 31 * ONES) >> 5 & ONES; }
static inline int64_t at(int64_t pieces, int place) { return nonzero(pieces ^ place * ONES) ^ ONES; }
static inline int alive(int64_t pieces) { return nonzero(pieces) * 0x2108421LL >> 25 & 63; }
static inline int place_of(int64_t pieces, int piece) { return pieces >> 6 * piece & 31; }

static inline int promise(int64_t pieces) {
    int total = 0, below = 0, gap = 0;
    for (int piece = 0; piece < 6; piece++) {
        int worth = promise_at[place_of(pieces, piece)];
        if (worth) {
            total += worth + gap * (worth > below ? worth : below);
            below = worth;
            gap = 0;
        } else gap++;
    }
    return total + gap * below;
}

static double chance_value(int64_t mover, int64_t other, int depth);

static double max_value(int64_t mover, int64_t other, int face, int depth) {
    nodes++;
    int left = alive(mover), low = lower[left][face], high = higher[left][face];
    unsigned moves = open_steps[place_of(mover, low)] << 3 * low
                   | open_steps[place_of(mover, high)] << 3 * high;
    double best = -2;
    for (; moves; moves &= moves - 1) {
        int move = __builtin_ctz(moves), piece = move / 3, step = STEPS[move % 3];
        int target = place_of(mover, piece) + step;
        int64_t moved = (mover & ~(31 * at(mover, target))) + ((int64_t)step << 6 * piece);
        double value = -chance_value(other & ~(31 * at(other, 26 - target)), moved, depth - 1);
        if (value > best) best = value;
    }
    return best;
}

static double chance_value(int64_t mover, int64_t other, int depth) {
    nodes++;
    if (!mover || at(other, 25)) return -1;
    if (depth == 0) {
        int ours = promise(mover), theirs = promise(other);
        return (double)(ours - theirs) / (ours + theirs);
    }
    double total = 0;
    for (int face = 0; face < 6; face++) total += max_value(mover, other, face, depth) / 6;
    return total;
}

/* Returns the nodes visited, and stores the value. */
int64_t search(int64_t mover, int64_t other, int face, int depth, double *value) {
    for (int left = 1; left < 64; left++)
        for (int die = 0; die < 6; die++) {
            int low = die, high = die;
            while (low >= 0 && !(left >> low & 1)) low--;
            while (high < 6 && !(left >> high & 1)) high++;
            lower[left][die] = low < 0 ? high : low;
            higher[left][die] = high > 5 ? low : high;
        }
    for (int cell = 0; cell < 25; cell++) {
        int row = cell / 5, col = cell % 5;
        promise_at[cell + 1] = 2 << (row < col ? row : col);
        open_steps[cell + 1] = (col < 4) + 2 * (row < 4) + 4 * (col < 4 && row < 4);
    }
    nodes = 0;
    *value = max_value(mover, other, face, depth);
    return nodes;
}
