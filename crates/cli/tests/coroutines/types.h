// The coroutine types that the programs share.
#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iterator>
#include <utility>

template <class T> class Generator {
public:
    struct promise_type {
        const T* value;
        Generator get_return_object() { return Generator(Handle::from_promise(*this)); }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(const T& next) {
            value = &next;
            return {};
        }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
    using Handle = std::coroutine_handle<promise_type>;

    struct Iterator {
        Handle handle;
        bool operator!=(std::default_sentinel_t) const { return !handle.done(); }
        void operator++() { handle.resume(); }
        const T& operator*() const { return *handle.promise().value; }
    };

    explicit Generator(Handle handle) : handle(handle) {}
    Generator(Generator&& other) : handle(std::exchange(other.handle, {})) {}
    ~Generator() {
        if (handle) handle.destroy();
    }
    Iterator begin() {
        handle.resume();
        return {handle};
    }
    std::default_sentinel_t end() { return {}; }

    Handle handle;
};

template <class T> class Task {
public:
    struct promise_type {
        T value{};
        std::exception_ptr error;
        std::coroutine_handle<> waiter = std::noop_coroutine();

        struct Finish : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> own) noexcept {
                return own.promise().waiter;
            }
        };
        Task get_return_object() { return Task(Handle::from_promise(*this)); }
        std::suspend_always initial_suspend() { return {}; }
        Finish final_suspend() noexcept { return {}; }
        void return_value(T result) { value = std::move(result); }
        void unhandled_exception() { error = std::current_exception(); }
    };
    using Handle = std::coroutine_handle<promise_type>;

    explicit Task(Handle handle) : handle(handle) {}
    Task(Task&& other) : handle(std::exchange(other.handle, {})) {}
    ~Task() {
        if (handle) handle.destroy();
    }
    bool await_ready() { return false; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) {
        handle.promise().waiter = waiter;
        return handle;
    }
    T await_resume() {
        if (handle.promise().error) std::rethrow_exception(handle.promise().error);
        return std::move(handle.promise().value);
    }
    T run() {
        handle.resume();
        return await_resume();
    }

    Handle handle;
};

// Starts at once, and frees itself.
struct Detached {
    struct promise_type {
        Detached get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { std::abort(); }
    };
};

// Made by another compiler.
Task<int> foreign_task(Task<int> inner);
Generator<long> foreign_squares(long count);
long foreign_sum(Generator<long> numbers);
