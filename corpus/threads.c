// Threads that hand structs to each other. What it prints does not depend on the schedule.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 3, ITEMS = 300, WORDS = 32, CELLS = 4 };

#define LOAD(place, order) atomic_load_explicit(&(place), memory_order_##order)
#define STORE(place, value, order) atomic_store_explicit(&(place), value, memory_order_##order)
#define ADD(place, value, order) atomic_fetch_add_explicit(&(place), value, memory_order_##order)

// Too large for registers, so that each assignment of it is a memcpy.
typedef struct {
  long words[WORDS];
} Item;

static Item make_item(long number) {
  Item item;
  for (int i = 0; i < WORDS; i++) item.words[i] = number * 31 + i;
  return item;
}

// Gives -1 for a torn item.
static long number_of(const Item *item) {
  for (int i = 1; i < WORDS; i++)
    if (item->words[i] != item->words[0] + i) return -1;
  return item->words[0] / 31;
}

// Runs `other` on so many threads and `own` on this one, and adds up what they return.
static long run(int count, void *(*other)(void *), long (*own)(void)) {
  pthread_t threads[THREADS];
  for (long i = 0; i < count; i++)
    if (pthread_create(&threads[i], NULL, other, (void *)i)) abort();
  long sum = own ? own() : 0;
  for (int i = 0; i < count; i++) {
    void *result;
    pthread_join(threads[i], &result);
    sum += (long)result;
  }
  return sum;
}

// A queue of one item, for one producer and one consumer.
static Item slot;
static atomic_long pushed, popped;

static void *fill_slot(void *unused) {
  for (long count = 0; count < ITEMS; count++) {
    while (LOAD(popped, acquire) != count) sched_yield();
    slot = make_item(count);
    STORE(pushed, count + 1, release);
  }
  return NULL;
}

// At first it waits for the next item without ordering anything, so a read that is moved too late shows.
__attribute__((noinline)) void take_slot(Item *out, long count) {
  while (LOAD(pushed, acquire) == count) sched_yield();
  Item item = slot;
  STORE(popped, count + 1, release);
  while (count < 4 && LOAD(pushed, relaxed) == count + 1) {}
  *out = item;
}

static long empty_slot(void) {
  long right = 0;
  for (long count = 0; count < ITEMS; count++) {
    Item item;
    take_slot(&item, count);
    right += number_of(&item) == count;
  }
  return right;
}

// A ring for several producers, which draw tickets. Fences do the ordering.
static struct {
  atomic_long turn;
  Item item;
} cells[CELLS];
static atomic_long tickets;

static void await_turn(long ticket, long turn) {
  while (LOAD(cells[ticket % CELLS].turn, relaxed) != turn) sched_yield();
  atomic_thread_fence(memory_order_acquire);
}

static void pass_turn(long ticket, long turn) {
  atomic_thread_fence(memory_order_release);
  STORE(cells[ticket % CELLS].turn, turn, relaxed);
}

static void *fill_ring(void *thread) {
  for (long i = 0; i < ITEMS; i++) {
    Item item = make_item((long)thread * ITEMS + i);
    long ticket = ADD(tickets, 1, relaxed), lap = ticket / CELLS;
    await_turn(ticket, 2 * lap);
    cells[ticket % CELLS].item = item;
    pass_turn(ticket, 2 * lap + 1);
  }
  return NULL;
}

static long empty_ring(void) {
  long sum = 0;
  for (long ticket = 0; ticket < THREADS * ITEMS; ticket++) {
    await_turn(ticket, 2 * (ticket / CELLS) + 1);
    Item item = cells[ticket % CELLS].item;
    pass_turn(ticket, 2 * (ticket / CELLS) + 2);
    sum += number_of(&item);
  }
  return sum;
}

// A spin lock around an item, and a mutex around a count.
static atomic_bool is_taken;
static Item guarded;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long rounds;

static void *take_locks(void *unused) {
  long sum = 0;
  for (int i = 0; i < ITEMS; i++) {
    while (atomic_exchange_explicit(&is_taken, true, memory_order_acquire)) sched_yield();
    Item old = guarded;
    guarded = make_item(number_of(&guarded) + 1);
    STORE(is_taken, false, release);
    sum += number_of(&old);
    pthread_mutex_lock(&mutex);
    rounds++;
    pthread_mutex_unlock(&mutex);
  }
  return (void *)sum;
}

// Objects that the last of their readers frees, and one that the first to need it fills.
typedef struct {
  atomic_int owners;
  Item item;
} Counted;
static Counted *counted[ITEMS];
static atomic_int freed, once;
static Item first;

static const Item *get_first(void) {
  int expected = 0;
  if (atomic_compare_exchange_strong_explicit(&once, &expected, 1, memory_order_relaxed, memory_order_relaxed)) {
    first = make_item(7);
    STORE(once, 2, release);
  }
  while (LOAD(once, acquire) != 2) sched_yield();
  return &first;
}

static void *drop_references(void *unused) {
  long sum = 0;
  for (int i = 0; i < ITEMS; i++) {
    Counted *object = counted[i];
    Item item = object->item;
    if (ADD(object->owners, -1, release) == 1) {
      atomic_thread_fence(memory_order_acquire);
      free(object);
      ADD(freed, 1, relaxed);
    }
    sum += number_of(&item) + number_of(get_first());
  }
  return (void *)sum;
}

// A sequence lock: a reader keeps a copy only if the version was even and the same before and after.
static atomic_long version, published[WORDS];

static void publish(long number) {
  Item item = make_item(number);
  ADD(version, 1, relaxed);
  atomic_thread_fence(memory_order_release);
  for (int i = 0; i < WORDS; i++) STORE(published[i], item.words[i], relaxed);
  ADD(version, 1, release);
}

static long publish_all(void) {
  for (long number = 0; number < ITEMS; number++) publish(number);
  return 0;
}

static void *read_published(void *unused) {
  long whole = 0;
  for (int copies = 0; copies < ITEMS;) {
    Item item;
    long before = LOAD(version, acquire);
    for (int i = 0; i < WORDS; i++) item.words[i] = LOAD(published[i], relaxed);
    atomic_thread_fence(memory_order_acquire);
    if (before % 2 == 0 && LOAD(version, relaxed) == before) {
      copies++;
      whole += number_of(&item) >= 0;
    } else {
      sched_yield();
    }
  }
  return (void *)whole;
}

int main(void) {
  printf("slot: %ld items arrived whole and in order\n", run(1, fill_slot, empty_slot));
  printf("ring: the items add up to %ld\n", run(THREADS, fill_ring, empty_ring));

  guarded = make_item(0);
  long sum = run(THREADS, take_locks, NULL);
  printf("locks: the tickets add up to %ld in %ld rounds\n", sum, rounds);

  for (int i = 0; i < ITEMS; i++) {
    counted[i] = malloc(sizeof(Counted));
    if (!counted[i]) abort();
    atomic_init(&counted[i]->owners, THREADS);
    counted[i]->item = make_item(i);
  }
  sum = run(THREADS, drop_references, NULL);
  printf("reference counts: read %ld, freed %d\n", sum, LOAD(freed, relaxed));

  publish(0);
  printf("sequence lock: %ld whole copies\n", run(THREADS, read_published, publish_all));
}
