/* Textbook negamax on plylab's uniform tree in random order: the same hashes, so the same tree. */
#include <stdint.h>

static int branching, height;
static int64_t nodes;

static uint64_t scramble(uint64_t x) {
    x += 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return (x ^ (x >> 31)) >> 2;
}

static int32_t draw(uint32_t x) {
    x = (x ^ (x >> 16)) * 0x7FEB352D;
    x = (x ^ (x >> 15)) * 0x846CA68B;
    return (int32_t)(x ^ (x >> 16));
}

static int64_t minimax(uint64_t key, int ply, int depth) {
    nodes++;
    if (depth == 0 || ply == height) return draw((uint32_t)key);
    int64_t best = INT64_MIN;
    uint64_t first_child = scramble(key);
    for (int move = 0; move < branching; move++) {
        int64_t value = -minimax(first_child + move, ply + 1, depth - 1);
        if (value > best) best = value;
    }
    return best;
}

/* Returns the nodes visited, and stores the value. */
int64_t search(uint64_t key, int tree_branching, int tree_height, int depth, int64_t *value) {
    branching = tree_branching;
    height = tree_height;
    nodes = 0;
    *value = minimax(key, 0, depth);
    return nodes;
}
