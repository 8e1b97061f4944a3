//! Random programs that follow the grammar, with no regard to names or types.

use fastrand::Rng;

/// Each rule's forms. `$rule` is one expansion and `$rule,` a list; the first form ends a deep expansion.
const RULES: &[(&str, &[&str])] = &[
    ("name", &["a", "item", "Point", "größe", "table", "a_rather_long_name", "an_even_longer_name_than_that_one"]),
    (
        "item",
        &[
            "const $name = $expr ;",
            "func $name ( $param, ) $block",
            "@cold pub func $name < T , U > ( $param, ) -> $type $block",
            "import func $name ( $param, ) from \"a\" \"b\" ;",
            "struct $name : $name { $param, }",
            "union $name < T > { $case, }",
            "enum $name { $name = $expr , $name }",
            "impl $name { func a ( self , $param, ) $block pub func b ( ) $block }",
            "type $name = $type ;",
            "static $name : mut $type = $expr ;",
            "table $name ( $expr , $expr , ) : $type ;",
            "use $name . $name . { $name, } ;",
            "test \"a\" $block",
        ],
    ),
    ("param", &["$name : $type"]),
    ("case", &["$name", "$name ( $type, )"]),
    (
        "type",
        &[
            "i32",
            "$name . $name",
            "$name < $type , $type , >",
            "& $type",
            "& ? $type",
            "* ? mut $type",
            "? $type",
            "& [ mut $type ]",
            "[ 4 ] $type",
            "[ ] mut $type",
            "& func ( $type, ) -> $type",
            "( $type, )",
        ],
    ),
    ("block", &["{ }", "{ $value }", "{ $stmt }", "{ $stmt $stmt $stmt }", "{ $stmt $stmt $value }"]),
    (
        "stmt",
        &[
            "a ( ) ;",
            ";",
            "$value ;",
            "$control",
            "$control ;",
            "let $name = $expr ;",
            "var $name : $type ;",
            "let ( $name , ( $name ) ) : $type = $expr ;",
            "let $name = $value else $block ;",
            "$value += $expr ;",
            "_ = $expr ;",
            "defer $value ;",
            "defer $block",
            "return $expr ;",
            "break $name ;",
            "const A = $expr ;",
        ],
    ),
    (
        "control",
        &[
            "$block",
            "if $head $block",
            "if $head $block else $block",
            "if let $name = $head $block else if $head $block",
            "$name : while $head $block",
            "loop $block",
            "for $name in $head .. $head $block",
            "@unchecked $block",
            "switch $head { $arm $arm else => $value }",
            "switch $head { }",
            "try $block catch $name ( $name, ) $block catch $block",
        ],
    ),
    ("arm", &["1 => $value ,", "$name , 1. ..= 9 , => $block", "$name . $name ( $name, ) => $control ,"]),
    ("head", &["$name", "$name ( $expr, )", "( $expr ) && $name < $name || $name ( $expr )"]),
    ("expr", &["$value", "$value", "$value", "$control"]),
    (
        "value",
        &[
            "$operand",
            "$operand",
            "$value + $operand * $operand",
            "$operand == $operand && $operand",
            "$value & $operand",
            "$value as% u8",
            "( $operand is & $name )",
        ],
    ),
    ("operand", &["$name", "$postfix", "$postfix", "- $operand", "& $operand", "* $operand", "! $operand"]),
    (
        "postfix",
        &[
            "$name",
            "1",
            "2.5",
            "'a'",
            "\"a string of some length\"",
            "\"two\nlines\"",
            "null",
            "( $expr, )",
            "[ $expr, ]",
            "[ $name, ]",
            "[ $expr ; 3 ]",
            "( $name { $init, } )",
            "new $name < $type > { $init, }",
            "new $name . $name ( $expr, )",
            "new [ mut $type ; $expr ] ( $expr )",
            "new [ i32 ] { $expr, }",
            "@max ( $expr, )",
            "@wasm.i32.add :: < $type > ( )",
            "$postfix ( $expr, )",
            "$postfix ( $expr )",
            "$postfix . $name ( $expr, ) . $name ( )",
            "$postfix -> $name",
            "$postfix . 0",
            "$postfix [ $expr ]",
            "$postfix [ $value .. ]",
            "$postfix !",
            "$name :: < $type > . $name ( )",
        ],
    ),
    ("init", &["$name", "$name : $expr"]),
];

/// A program with a space between all its tokens.
pub fn program(random: &mut Rng) -> String {
    let mut text = String::new();
    for _ in 0..3 {
        let depth = random.u32(4..13);
        expand("item", depth, random, &mut text);
    }
    text
}

fn expand(rule: &str, depth: u32, random: &mut Rng, text: &mut String) {
    let forms = RULES.iter().find(|(name, _)| *name == rule).unwrap().1;
    let form = if depth == 0 && rule != "name" { forms[0] } else { forms[random.usize(..forms.len())] };
    let depth = depth.saturating_sub(1);
    for word in form.split(' ') {
        match word.strip_prefix('$').map(|rule| (rule, rule.strip_suffix(','))) {
            Some((_, Some(element))) => {
                for left in (0..random.u32(..4)).rev() {
                    expand(element, depth, random, text);
                    // A comma after a lone element would make a tuple of parentheses, which is also worth trying.
                    text.push_str(if left > 0 || random.bool() { ", " } else { "" });
                }
            }
            Some((rule, None)) => expand(rule, depth, random, text),
            None => text.extend([word, " "]),
        }
    }
}
