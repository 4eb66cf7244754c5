# From 1.12 on, the compiler lists its results in the order of their completion, each with a
# rounded total time and with its callees. The tree is rebuilt from those, and laid out end to end.

mutable struct Node
    instance::Core.MethodInstance
    results::Vector{Any}   # more than one for methods that call each other, which finish together
    total_ns::Int
    is_entrance::Bool      # inferred at the runtime's request, not for a caller
    children::Vector{Any}
end

const INFERRED = Any[]
const ENTRANCES = Any[]

nanoseconds(seconds::UInt16)::Int = round(Int, Float64(reinterpret(Float16, seconds)) * 1e9)

function calls(node::Node, callee::Node)::Bool
    for result in node.results
        edges, i = result.edges, 0
        while i < length(edges)
            edge = edges[i += 1]
            (edge isa Core.CodeInstance ? edge.def : edge) === callee.instance && return true
        end
    end
    return false
end

# What finished just before `node` was inferred for it: as far back as it spent time on others, and
# on to its first callee for which its total leaves time.
function adopt_children!(node::Node, finished::Vector{Any})::Nothing
    first = length(finished) + 1
    time_left, takes_any, i = node.total_ns + node.total_ns ÷ 500, node.is_entrance, first
    own_ns = nanoseconds(node.results[1].time_infer_self)
    while (i -= 1) > 0 && (time_left -= finished[i].total_ns) >= 0
        if finished[i].is_entrance
            takes_any = false
        elseif takes_any || time_left >= own_ns || calls(node, finished[i])
            first = i
        end
    end
    while length(finished) >= first
        push!(node.children, pop!(finished))
    end
end

function build_forest(results::Vector{Any})::Vector{Any}
    entrances = IdDict{Any,Any}()
    for entry in ENTRANCES
        entry isa Core.CodeInstance && (entrances[entry] = true)
    end
    finished, i = Any[], 0
    while i < length(results)
        result = results[i += 1]
        total = result.time_infer_total
        node = Node(Core.Compiler.get_ci_mi(result), Any[], nanoseconds(total),
                    get(entrances, result, false), Any[])
        push!(node.results, result)
        while i < length(results) && total != 0 && results[i+1].time_infer_total == total
            push!(node.results, results[i += 1])
        end
        adopt_children!(node, finished)
        push!(finished, node)
    end
    return finished
end

function write_node(out::IOStream, node::Node, start::Int)::Int
    at, finish = start, start + node.total_ns
    while length(node.children) > 0
        at = write_node(out, pop!(node.children), at)
    end
    while length(node.results) > 1
        result = pop!(node.results)
        own = max(0, min(nanoseconds(result.time_infer_self), finish - at))
        write_span(out, Core.Compiler.get_ci_mi(result), at, at += own, "\"approximate\":1,")
    end
    write_span(out, node.instance, start, max(at, finish), "\"approximate\":1,")
    return max(at, finish)
end

function write_results(out::IOStream, results::Vector{Any})::Nothing
    at = 0
    for root in build_forest(results)
        at = write_node(out, root, at)
    end
end

atexit(() -> write_trace(write_results, copy(INFERRED)))
ccall(:jl_set_newly_inferred, Cvoid, (Any,), INFERRED)
ccall(:jl_set_inference_entrance_backtraces, Cvoid, (Any,), ENTRANCES)
