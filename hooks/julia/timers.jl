# Before 1.12, the compiler can keep a tree of timers, each with its start and its own time.

function write_timer(out::IOStream, @nospecialize(timer::Any))::Int
    start = Int(timer.start_time - START_NS)
    busy_until, last_child_end, i = start + Int(timer.time), 0, 0
    while i < length(timer.children)
        child = timer.children[i += 1]
        last_child_end = write_timer(out, child)
        busy_until += last_child_end - Int(child.start_time - START_NS)
    end
    finish = max(busy_until, last_child_end)
    write_span(out, timer.mi_info.mi, start, finish, "")
    return finish
end

function write_timers(out::IOStream, roots::Vector)::Nothing
    for i in 1:length(roots)
        write_timer(out, roots[i])
    end
end

Core.Compiler.Timings.reset_timings()
Core.Compiler.__set_measure_typeinf(true)
atexit() do
    Core.Compiler.__set_measure_typeinf(false)
    write_trace(write_timers, Core.Compiler.Timings._timings[1].children)
end
