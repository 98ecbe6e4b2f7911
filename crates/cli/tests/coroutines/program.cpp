// Prints `program.expected`, or with an argument how often it allocates where it need not.
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <pthread.h>

#include "types.h"

static long allocations, live_blocks;

// Each block is aligned to 16 bytes and never to 32. A freed one is overwritten and kept, so that a late use shows.
void* operator new(std::size_t size) {
    allocations++, live_blocks++;
    char* block = static_cast<char*>(std::aligned_alloc(32, (size + 63) / 32 * 32)) + 16;
    std::memcpy(block - 8, &size, 8);
    return block;
}
static bool checks_freed_memory = true;
static struct { unsigned char* start; std::size_t size; } freed[4096];
static int freed_count;
void operator delete(void* block) noexcept {
    std::size_t size;
    std::memcpy(&size, static_cast<char*>(block) - 8, 8);
    live_blocks--;
    if (!checks_freed_memory) return std::free(static_cast<char*>(block) - 16);
    std::memset(block, 0xA5, size);
    freed[freed_count++] = {static_cast<unsigned char*>(block), size};
}
void operator delete(void* block, std::size_t size) noexcept {
    if (std::memcmp(static_cast<char*>(block) - 8, &size, 8)) std::puts("freed with another size");
    operator delete(block);
}

[[gnu::noinline]] static void keep(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

struct Noisy {
    char name;
    Noisy(char name) : name(name) { std::printf("+%c", name); }
    Noisy(Noisy&& other) : name(std::exchange(other.name, '_')) {}
    ~Noisy() {
        if (name != '_') std::printf("-%c", name);
    }
};

static Generator<long> range(long count) {
    for (long i = 0; i < count; i++) co_yield i;
}

static Generator<long> odd_squares(long count) {
    for (long i : range(count))
        if (i % 2) co_yield i * i;
}

static Generator<int> tree(int depth) {
    if (depth == 0) co_return;
    for (int node : tree(depth - 1)) co_yield node;
    co_yield depth;
    for (int node : tree(depth - 1)) co_yield node;
}

[[gnu::noinline]] static long sum_of_ranges(long rounds) {
    long sum = 0;
    for (long round = 0; round < rounds; round++)
        for (long i : range(round)) sum += i;
    return sum;
}

static void generators() {
    long sum = 0;
    for (long square : odd_squares(100)) sum += square;
    std::printf("generators: %ld %ld ", sum, sum_of_ranges(50));
    for (int node : tree(3)) std::printf("%d", node);
    std::puts("");
}

static Generator<int> scopes(Noisy parameter) {
    Noisy a('a');
    co_yield 1;
    {
        Noisy b('b');
        co_yield 2;
    }
    for (char name = 'c'; name < 'e'; name++) {
        Noisy c(name);
        co_yield 3;
    }
}

static void destruction() {
    for (int steps = 0; steps < 6; steps++) {
        std::printf("destroyed after %d: ", steps);
        {
            Generator<int> generator = scopes('p');
            for (int i = 0; i < steps; i++) generator.handle.resume();
            std::printf(generator.handle.done() ? " done " : " | ");
        }
        std::puts("");
    }
}

static Task<int> fibonacci(int n) { co_return n < 2 ? n : co_await fibonacci(n - 1) + co_await fibonacci(n - 2); }

static Task<int> failing(int depth) {
    Noisy guard('0' + depth);
    if (depth == 0) throw 7;
    co_return co_await failing(depth - 1);
}

static Task<int> catching() {
    int caught = 0;
    for (int depth = 0; depth < 3; depth++) try {
            co_await failing(depth);
        } catch (int number) {
            caught += number;
        }
    co_return caught + co_await fibonacci(10);
}

static Generator<int> throwing(Noisy parameter) {
    Noisy local('l');
    co_yield 1;
    throw 8;
}

// If an exception ends it, its final awaiter is never made.
struct Guarded {
    struct promise_type : Detached::promise_type {
        struct Last : std::suspend_always {
            Noisy noisy{'f'};
        };
        Guarded get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        Last final_suspend() noexcept { return {}; }
        void unhandled_exception() { throw; }
    };
    std::coroutine_handle<> handle;
};

[[gnu::noinline]] static Guarded renaming(Noisy parameter, bool fails) {
    parameter.name = 'q';
    if (fails) throw 11;
    parameter.name = 'r';
    co_return;
}

struct Refusal : std::suspend_always {
    void await_suspend(std::coroutine_handle<>) { throw 9; }
};

static Task<int> refused(int base) {
    try {
        co_await Refusal();
    } catch (int number) {
        co_return base + number;
    }
    co_return 0;
}

struct Stillborn {
    struct promise_type : Detached::promise_type {
        Noisy member{'m'};
        Stillborn get_return_object() { return {}; }
        std::suspend_never initial_suspend() { throw 10; }
    };
};

static Stillborn stillborn(Noisy parameter) { co_return; }

static void exceptions() {
    std::printf("exceptions: ");
    std::printf(" %d\n", catching().run());
    {
        Generator<int> generator = throwing('p');
        try {
            for (int value : generator) std::printf(" %d ", value);
        } catch (int number) {
            std::printf(" caught %d, done %d ", number, generator.handle.done());
        }
    }
    for (bool fails : {false, true}) {
        std::coroutine_handle<> handle = renaming('p', fails).handle;
        try {
            handle.resume();
        } catch (int number) {
            std::printf(" caught %d ", number);
        }
        handle.destroy();
    }
    std::printf(" %d ", refused(100).run());
    try {
        stillborn('p');
    } catch (int number) {
        std::printf(" caught %d\n", number);
    }
}

static Task<int> one() { co_return 1; }

static Task<int> many_transfers(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += co_await one();
    co_return sum;
}

struct Declined : std::suspend_always {
    bool await_suspend(std::coroutine_handle<>) { return false; }
};

struct [[clang::coro_await_elidable]] Elidable : Task<int> {
    struct promise_type : Task::promise_type {
        struct Finish : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> own) noexcept {
                return own.promise().waiter;
            }
        };
        Elidable get_return_object() { return {Task::promise_type::get_return_object()}; }
        Finish final_suspend() noexcept { return {}; }
    };
};

static Elidable number(int value) {
    co_await Declined();
    co_return value;
}

[[gnu::noinline]] static Elidable awaits_three() { co_return co_await number(1) + co_await number(2); }

struct Large {
    long numbers[9];
};

struct alignas(128) Aligned {
    long number;
};

struct Owner {
    int member = 77;
    Generator<long> slots(Large large, long& outside);
};

Generator<long> Owner::slots(Large large, long& outside) {
    Aligned aligned{5};
    long double wide = large.numbers[1] / 3.0L;
    long* either = large.numbers[0] ? &large.numbers[2] : &aligned.number;
    keep(&aligned);
    co_yield 0;
    {
        long first[20];
        for (int i = 0; i < 20; i++) first[i] = i + *either;
        co_yield first[outside];
        co_yield first[19];
    }
    {
        double second[20];
        for (int i = 0; i < 20; i++) second[i] = i * 0.5;
        keep(second);
        co_yield large.numbers[8];  // The debugger stops here.
        co_yield second[outside] + wide;
    }
    std::uintptr_t address = reinterpret_cast<std::uintptr_t>(&aligned);
    keep(&address);
    co_yield address % 128 + member;
}

static void frames() {
    long outside = 3;
    Owner owner;
    Generator<long> generator = owner.slots({{1, 30, 2, 3, 4, 5, 6, 7, 88}}, outside);
    std::printf("frames:");
    for (long value : generator) std::printf(" %ld", value), outside++;
    for (Aligned value : []() -> Generator<Aligned> { co_yield {41}; }()) std::printf(" %ld", value.number);
    std::puts("");
}

// Another thread runs the coroutine to its end, and so frees it, before `await_suspend` returns.
struct Migration : std::suspend_always {
    bool await_suspend(std::coroutine_handle<> handle) {
        pthread_t thread;
        auto resume = [](void* address) -> void* { return std::coroutine_handle<>::from_address(address)(), nullptr; };
        pthread_create(&thread, nullptr, resume, handle.address());
        pthread_join(thread, nullptr);
        return true;
    }
};

struct Suicide : std::suspend_always {
    void await_suspend(std::coroutine_handle<> handle) { handle.destroy(); }
};

static thread_local int visits;

static Detached migrate(int count) {
    int moves = 0, total = 0;
    for (int i = 0; i < count; i++) {
        pthread_t before = pthread_self();
        total += ++visits;
        co_await Declined();
        co_await Migration();
        total += ++visits;
        moves += before != pthread_self();
    }
    std::printf("threads: %d %d ", moves, total);
    Noisy last('z');
    co_await Suicide();
    std::puts("resumed after its end");
}

static Detached never_suspends(int& result) {
    result = 6;
    co_return;
}

static void across_files() {
    long sum = 0;
    for (long square : foreign_squares(10)) sum += square;
    auto outer = []() -> Task<int> { co_return 1 + co_await foreign_task(fibonacci(7)); };
    std::printf("across files: %ld %ld %d\n", sum, foreign_sum(range(10)), outer().run());
}

int main(int argument_count, char**) {
    if (argument_count > 1) {
        long sum = sum_of_ranges(argument_count * 10);
        std::printf("%ld with %ld allocations\n", sum, allocations);
        int three = awaits_three().run();
        std::printf("%d with %ld allocations\n", three, allocations);
        return 0;
    }
    generators();
    destruction();
    exceptions();
    frames();
    int result = 0;
    migrate(3);
    never_suspends(result);
    std::printf(" %d\n", result);
    across_files();
    for (int i = 0; i < freed_count; i++)
        for (std::size_t at = 0; at < freed[i].size; at++)
            if (freed[i].start[at] != 0xA5) std::puts("written after it was freed");
    checks_freed_memory = false;
    std::printf("transfers: %d\n", many_transfers(1000000).run());
    std::printf("live blocks: %ld\n", live_blocks);
}
