using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Tickwright;

/// <summary>
/// Writes the package's structs and imports as C. That C compiles only if tickwright.h has the same sizes, offsets and
/// types, and no struct or function that the package lacks. Enums need no check, because they are generated.
/// </summary>
internal static class HeaderCheck
{
    private const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>The C names of types. For a type that is not listed, the C name is `Tw` and then its C# name.</summary>
    private static readonly Dictionary<string, string> Names = new()
    {
        ["Vec2"] = "TwVector",
        ["GameEvent"] = "TwEvent",
        ["MapBarrier"] = "TwBarrier",
        ["Int32"] = "int32_t",
        ["UInt32"] = "uint32_t",
        ["UInt64"] = "uint64_t",
        ["Single"] = "float",
        ["Double"] = "double",
        ["Boolean"] = "bool",
        ["Byte"] = "bool",
        ["Byte*"] = "char *",
    };

    public static void Write(string header, TextWriter output)
    {
        var package = typeof(Connection).Assembly;
        var native = package.GetType("Tickwright.Native", throwOnError: true)!;
        var types = package.GetTypes().Where(it => it.Namespace == "Tickwright" && !it.IsNested);
        var lines = types.Where(it => it is { IsValueType: true, IsEnum: false, Name: not ("Utf8" or "Subject") })
            .SelectMany(OfStruct)
            .Concat(native.GetMethods(BindingFlags.Static | BindingFlags.Public).Select(Prototype))
            .Append(Assertion($"TW_ABI_VERSION == {native.GetField("AbiVersion")!.GetValue(null)}"));
        var source = string.Join("\n", lines);

        // Functions, structs and unions. The last member of an enum ends with a comma, so enums do not match.
        var declared = Regex.Matches(header, @"(?<=^TwResult )tw_\w+|(?<=;\n} )Tw\w+", RegexOptions.Multiline);
        var lacking = declared.Select(it => it.Value).Where(name => !Regex.IsMatch(source, $@"\b{name}\b"));
        // C# has no such thing as a pointer to const.
        output.WriteLine("#include <stddef.h>\n#include <stdint.h>\n#define const\n#include \"tickwright.h\"");
        output.WriteLine(string.Concat(lacking.Select(name => $"#error the package lacks {name}\n")) + source);
    }

    private static IEnumerable<string> OfStruct(Type type)
    {
        var (name, fields) = (InC(type), type.GetFields(Fields));
        yield return Assertion($"sizeof({name}) == {Marshal.SizeOf(type)}");
        foreach (var field in fields)
        {
            yield return Assertion($"offsetof({name}, {Snake(field.Name)}) == {Marshal.OffsetOf(type, field.Name)}");
            yield return Assertion($"_Generic((({name} *)0)->{Snake(field.Name)}, {InC(field.FieldType)}: 1, default: 0)");
        }
        // An extra C field that fits in the padding changes no size. The compiler finds it missing from this initialiser.
        var zeros = fields.Select(it => Zero(it.FieldType));
        if (type.IsLayoutSequential) yield return $"{name} every_field_of_{name} = {{{string.Join(", ", zeros)}}};";
    }

    private static string Zero(Type type) =>
        type is { IsValueType: true, IsPrimitive: false, IsEnum: false }
            ? $"{{.{Snake(type.GetFields(Fields)[0].Name)} = 0}}"
            : "0";

    private static string Prototype(MethodInfo import)
    {
        var parameters = import.GetParameters().Select(it => InC(it.ParameterType)).DefaultIfEmpty("void");
        return $"{InC(import.ReturnType)} {import.Name}({string.Join(", ", parameters)});";
    }

    private static string InC(Type type) =>
        Names.GetValueOrDefault(type.Name) ?? (type.IsPointer ? $"{InC(type.GetElementType()!)} *" : $"Tw{type.Name}");

    private static string Snake(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();

    private static string Assertion(string condition) => $"_Static_assert({condition}, \"{condition}\");";
}
