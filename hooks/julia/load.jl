# For `julia --load`. The tracer gets a module of its own, which nothing in Main refers to, and no
# trouble with it reaches the program.
try
    # Before 1.12, the compiler's timers fail a program whose threads infer at the same time.
    if VERSION >= v"1.12-" ||
       (VERSION >= v"1.10-" && Threads.nthreads(:default) + Threads.nthreads(:interactive) == 1)
        Base.include(Module(:ProfctlTrace), joinpath(@__DIR__, "trace.jl"))
    end
catch
end
