# Records every method instance that Julia infers, and writes a Chrome trace of them at exit.
#
# Compiling this file would take longer than interpreting it. For the same reason it keeps to plain
# loops and to those methods of Base that Julia ships compiled.
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

const TRACE_FILE = string(pop!(ENV, "PROFCTL_TRACE_PARTS"), "/julia.json")
const EPOCH_US = round(Int, time() * 1e6)
const START_NS = time_ns()

# Names. Base's own printing would run the program's `show` methods.

const MAX_TYPE_DEPTH = 3
const TYPE_NAMES = Any[]   # a table for each depth
const METHOD_TEXTS = IdDict{Any,Any}()

function escaped(name::Symbol)::String
    text = String(name)
    occursin(r"[\"\\\x00-\x1f]", text) || return text
    return replace(text, "\\" => "\\\\", "\"" => "\\\"", r"[\x00-\x1f]" => "?")
end

function type_list(types::Core.SimpleVector, first::Int, separator::String, depth::Int)::String
    first > length(types) && return ""
    text = type_name(types[first], depth)
    while first < length(types)
        text = string(text, separator, type_name(types[first += 1], depth))
    end
    return text
end

function spell_type(@nospecialize(type::Any), depth::Int)::String
    type isa UnionAll && return type_name(type.body, depth)
    if type isa Union
        return string("Union{", type_name(type.a, depth), ", ", type_name(type.b, depth), "}")
    end
    type isa Core.TypeofVararg && return "Vararg"
    type isa TypeVar && return escaped(type.name)
    type isa Symbol && return string(":", escaped(type))
    type isa Int && return string(type)
    type isa Bool && return type ? "true" : "false"
    type isa DataType || return type === Union{} ? "Union{}" : "…"
    name, parameters = escaped(type.name.name), type.parameters
    if length(parameters) == 0
        is_function = type <: Function && startswith(name, "#")
        return is_function ? string("typeof(", name[2:end], ")") : name
    end
    depth == MAX_TYPE_DEPTH && return string(name, "{…}")
    if type.name === Base.unwrap_unionall(Array).name && parameters[2] === 1
        return string("Vector{", type_name(parameters[1], depth + 1), "}")
    end
    return string(name, "{", type_list(parameters, 1, ", ", depth + 1), "}")
end

function type_name(@nospecialize(type::Any), depth::Int)::String
    name = get(TYPE_NAMES[depth], type, nothing)
    return name === nothing ? (TYPE_NAMES[depth][type] = spell_type(type, depth)) : name
end

function module_name(scope::Module)::String
    parent = parentmodule(scope)
    name = escaped(nameof(scope))
    (parent === scope || scope === Base || scope === Core) && return name
    return string(module_name(parent), ".", name)
end

# The arguments that the instances of a method share, up to the open bracket of "detail".
function method_text(method::Method)::String
    scope, name = module_name(method.module), escaped(method.name)
    return string("\"module\":\"", scope, "\",\"function\":\"", name, "\",\"file\":\"",
                  escaped(method.file), "\",\"line\":", string(Int(method.line)),
                  ",\"detail\":\"", scope, ".", name, "(")
end

function instance_text(instance::Core.MethodInstance)::String
    method = instance.def
    method isa Method || return "\"detail\":\"top-level code\""
    text = get(METHOD_TEXTS, method, nothing)
    text === nothing && (text = METHOD_TEXTS[method] = method_text(method))
    types = type_list(Base.unwrap_unionall(instance.specTypes).parameters, 2, ", ::", 1)
    return string(text, types === "" ? "" : "::", types, ")\"")
end

# `more` holds further arguments, each followed by a comma.
function write_span(out::IOStream, instance::Core.MethodInstance, start_ns::Int, end_ns::Int,
                    more::String)::Nothing
    write(out, string("{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":\"Inference\",\"ts\":",
                      string(start_ns), "e-3,\"dur\":", string(end_ns - start_ns),
                      "e-3,\"args\":{", more, instance_text(instance), "}},\n"))
    return nothing
end

function write_trace(@nospecialize(write_spans::Function), @nospecialize(record::Vector))::Nothing
    try
        while length(TYPE_NAMES) < MAX_TYPE_DEPTH
            push!(TYPE_NAMES, IdDict{Any,Any}())
        end
        out = open(TRACE_FILE, "w")
        write(out, string("{\"beginningOfTime\":", string(EPOCH_US), ",\"traceEvents\":[\n"))
        write_spans(out, record)
        write(out, "{\"ph\":\"M\",\"name\":\"process_name\",\"args\":{\"name\":\"julia\"}}]}\n")
        close(out)
    catch # a trace is not worth an error message from the program
    end
    return nothing
end

Base.include(@__MODULE__, joinpath(@__DIR__, VERSION.minor < 12 ? "timers.jl" : "results.jl"))
