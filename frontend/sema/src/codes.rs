//! The diagnostics of name resolution, compile-time evaluation and type checking.

reed_diag::codes! {
    UNKNOWN_NAME = "E0100", "unknown name",
        "A name must be a local that is in scope, an item of this file, or something that a `use` brings in. A local \
         is in scope from its declaration to the end of its block; the order of items does not matter.";
    DUPLICATE_NAME = "E0101", "name declared twice",
        "The items of a file need different names, and so do the fields, cases, members and methods of a type, and \
         the parameters of a function. A struct may not repeat a field of its supertype. `let` may shadow, and \
         `use \"file.reed\".{name as other};` renames.";
    PRIVATE = "E0102", "private item",
        "Only an item or method that is marked `pub` can be used from another file. Fields are visible wherever \
         their type is.";
    UNREADABLE_FILE = "E0103", "file cannot be used",
        "The path in `use \"path\"` is relative to the file that it is written in, and names a UTF-8 file with its \
         extension.";
    UNKNOWN_MEMBER = "E0104", "no such field, method or member",
        "The type has nothing of this name. Arrays, slices and tables have `.len`, slices also `.ptr`, and the parts \
         of a tuple are `.0`, `.1` and so on. Methods are declared in `impl` blocks.";
    WRONG_KIND = "E0105", "wrong kind of name",
        "The name exists, but stands for something that cannot be used here: a type where a value is needed, a value \
         where a type is, a call of what is not a function, a `throw` of what is not a tag.";
    WRONG_ACCESS = "E0106", "`.` against `->`",
        "`->` reaches a field through a reference or pointer: `p->x`. `.` reaches into a value or a namespace, and \
         calls methods: `record.x`, `array.len`, `Color.Red`, `vec.push(1)`.";
    UNKNOWN_BUILTIN = "E0107", "unknown built-in or instruction",
        "`@name` must be a built-in of the language, and `@wasm.name` a WebAssembly instruction in its text form. \
         Control flow, calls and locals are written in Reed itself, and there are no element segments to name.";
    NO_LOOP = "E0108", "no such loop",
        "`break` and `continue` stand inside a loop. With a label, they stand inside the loop that has it: \
         `outer: while a { loop { break outer; } }`.";

    MISMATCH = "E0200", "mismatched types",
        "A value converts by itself only where nothing can be lost: an integer to a type that holds all its values, \
         `f32` to `f64`, a reference to a supertype or to its nullable form, and anything to its form without `mut`. \
         Every other conversion is written with `as`, `as%` or `as|`.";
    OPERANDS = "E0201", "operator does not apply",
        "Arithmetic computes in whichever operand's type holds the other. If neither does, as with `i32` and `u32`, \
         cast one of them. Bit, shift, wrapping and saturating operators and `%` take integers; `!`, `&&` and `||` \
         take `bool`. `==` takes numbers, `bool`, enums, pointers, strings, and references that have an identity.";
    BAD_CAST = "E0202", "no such cast",
        "`as` converts between numbers, from `bool` and enums to integers, from integers to enums, `&i31` and \
         pointers and back, between pointers, and between references of which one is a subtype of the other. `as%` \
         wraps an integer, and `as|` saturates an integer or a float. A downcast never gives a mutable array.";
    ARGUMENT_COUNT = "E0203", "wrong number of arguments",
        "A call gives one argument for each parameter, a generic one type for each type parameter, and a pattern one \
         name or `_` for each value that it takes apart.";
    FIELDS = "E0204", "fields missing or repeated",
        "The literal of a struct or record sets each field exactly once, inherited ones included, in any order.";
    LITERAL_RANGE = "E0205", "number does not fit its type",
        "A literal or untyped constant takes the type of the other operand, else the type that its context wants, \
         else `i32` or `f64`, and must fit it. State a wider type, or keep the low bits with `as%`.";
    WIDENED_SHIFT = "E0206", "result of `<<` is widened",
        "`x << n` has the type of `x`, and the bits that leave it are lost before the result is widened. Write \
         `(x as u64) << n` to keep them, or `(x << n) as u64` to say that they may go.";
    MAYBE_NULL = "E0207", "value may be null",
        "A nullable reference or pointer is tested before it is used: `p!` panics on null, `p ?? other` replaces it, \
         and `if let q = p { }` and `let q = p else { };` branch on it.";
    NO_ZERO = "E0208", "type has no zero",
        "A variable, static or array element with no stated value is zero, `false` or null. A reference or pointer \
         that cannot be null has no such value, nor has an enum without a member 0. Give a value, or use `?T`.";
    INVALID_TYPE = "E0209", "invalid type",
        "Structs, unions, GC arrays and functions are used through references, such as `&Point`; nothing else is. An \
         element of a GC array is one WebAssembly value. A supertype is a struct, an enum's base is an integer type, \
         and a table holds references.";
    NOT_IN_MEMORY = "E0210", "GC reference in linear memory",
        "The collector cannot see linear memory, so a record, fixed array, slice, static or pointer cannot hold or \
         point to a GC reference. Use a struct, a GC array or a `global`.";
    UNUSED_VALUE = "E0211", "value is not used",
        "A statement that computes a value and does nothing with it is probably a mistake. A call may drop its \
         result; for anything else write `_ = value;`.";
    FORMAT = "E0212", "invalid format",
        "The first argument of `@print`, `@eprint` and `@format` is a string literal with a `{}` for each further \
         argument. A placeholder may have an alignment, a `0`, a width, a precision and a base: `{:<8}`, `{:08x}`, \
         `{:.3}`. `{{` and `}}` are braces. Numbers, `bool`, enums, `str` and `[]u8` can be printed.";
    CANNOT_INFER = "E0213", "type cannot be inferred",
        "Type arguments are inferred from the arguments and from the type that is wanted of the result. Where those \
         do not say, write them: `size::<u8>()`. `null` and `[]` need a context that gives their type.";

    NOT_CONSTANT = "E0300", "value is not known at compile time",
        "Constants, lengths of fixed arrays, enum members, patterns and statics need compile-time values: literals, \
         `const`, `param`, enum members, a `let` of such a value, and operators on these. A `var` or a call never is.";
    CHECK_FAILS = "E0301", "check fails at compile time",
        "The operands are known at compile time, and the operation would panic. This is an error in every mode, \
         unless a compile-time condition skips the code. `+%`, `+|`, `as%` and `as|` wrap or saturate instead.";
    CYCLE = "E0302", "definition depends on itself",
        "A constant, global or type alias cannot be defined by itself, a struct cannot be its own supertype, and a \
         record cannot hold itself. A record may hold a pointer to itself, and a struct a reference.";
    BAD_DEFINE = "E0303", "invalid value for a `param`",
        "`-D Name=value` sets a `param` of the program to an integer, a float, `true`, `false` or the name of an \
         enum's member, which must fit the declared type.";
    DUPLICATE_VALUE = "E0304", "two members have one value",
        "Each member of an enum has a value of its own, by which `switch` and printing tell it from the others. A \
         member with no stated value is one more than the one before. Use a `const` to give a member a second name.";

    IMMUTABLE = "E0400", "cannot be changed",
        "Locals change only if declared with `var`. Fields, globals and statics change only if their type has `mut`, \
         and so do the targets of arrays, slices and pointers: `&[mut T]`, `[]mut T`, `*mut T`.";
    NO_ADDRESS = "E0401", "has no address",
        "`&` and slicing give addresses in linear memory, which locals, statics and the targets of pointers have. \
         Globals, the fields of structs, the elements of GC arrays and temporary values have none.";
    ESCAPING_ADDRESS = "E0402", "address of a local is returned",
        "A local ends with its function, so its address would dangle. Return the value itself, or have the caller \
         pass a pointer or slice to fill.";

    MISSING_RETURN = "E0500", "missing return value",
        "A function with a result gives it on every path, by `return` or as the last expression of its body, with no \
         `;` after it. `@unreachable()` ends a path that cannot be taken.";
    LEAVES_DEFER = "E0501", "jump out of `defer`",
        "A deferred statement runs while its block is already being left, so it cannot `return`, `become`, `throw`, \
         or `break` or `continue` a loop around it.";
    BAD_BECOME = "E0502", "tail call is not possible",
        "`become f(x)` replaces the running function with the call. So the callee has the same result type, no \
         `defer` or `try` is waiting, and no address of a local has been taken. Otherwise use `return`.";
    NOT_EXHAUSTIVE = "E0503", "`switch` does not cover every value",
        "A `switch` has an arm for every value of its type. Add the missing ones, or end it with `else =>`.";
    BAD_PATTERN = "E0504", "invalid pattern",
        "`switch` takes an integer, `bool`, enum or union. A pattern is a compile-time value, a range of integers \
         that is not empty, or a case of the union. An arm with several patterns binds no names.";
    ELSE_FALLS_THROUGH = "E0505", "`else` of a `let` does not leave",
        "In `let x = value else { };` the block runs when there is nothing to bind, so it ends in `return`, `break`, \
         `continue`, `throw` or a panic. To supply another value, write `value ?? other`.";

    GLOBAL_TYPE = "E0600", "type does not fit a global",
        "A `global` is a WebAssembly global, and holds one value: a scalar, an enum, a pointer or a reference. \
         Records, fixed arrays, slices and tuples go in a `static`, which is in linear memory.";
    GLOBAL_VALUE = "E0601", "initial value is not constant",
        "A global or table entry starts as a WebAssembly constant expression: a compile-time value, a function, an \
         immutable global, a string of up to 10,000 bytes, or `new` of those. Compute anything else in a `start` \
         function.";
    BAD_EXPORT = "E0602", "invalid import or export",
        "Exports need different names, and names that start with `__reed_` are the compiler's. A generic function \
         cannot be imported or exported; export a function that calls one instance of it.";
    ENTRY = "E0603", "invalid `main` or `start` function",
        "`main` takes nothing and returns nothing or an `i32`. A `start` function takes and returns nothing, and a \
         program has at most one. Neither is generic.";
    SIZE = "E0604", "invalid size of a memory or table",
        "The minimum is at most the maximum. A memory has at most 65,536 pages of 64 KiB. A table holds its initial \
         entries, and needs one for every place unless its type is nullable.";
    FEATURE = "E0605", "WebAssembly feature is disabled",
        "The code needs a feature that `--disable` rules out. Structs, unions, GC arrays and `str` need `gc`; tags \
         need `exceptions`; `become` needs `tail-call`.";

    LIMIT = "E0700", "limit exceeded",
        "A type has at most 4,096 parts, and the type arguments of an instance 256, which stops a generic that \
         instantiates itself with ever larger types. A generic has at most 50,000 instances, and one more for each \
         item of the program. A tuple, parameter list or result has at most 1,000 WebAssembly values, and a struct \
         10,000 and 63 supertypes. Records nest 1,024 deep. A value in memory is under 4 GiB, and a compile-time one \
         at most 64 MiB before its final zeros. A function has at most 2,000,000 operations and names.";

    UNUSED_LOCAL = "W0100", "unused local",
        "The variable or parameter is never mentioned. Remove it, or start its name with `_`.";
    UNREACHABLE = "W0101", "unreachable code",
        "Control cannot get here, since every path before it returns, jumps, throws, panics or loops for ever. Code \
         that a compile-time condition skips gives no warning.";
    UNREACHABLE_PATTERN = "W0102", "unreachable pattern",
        "The first arm that matches is taken, and earlier patterns already match every value of this one.";
}
