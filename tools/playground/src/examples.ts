// The programs in the menu. The first greets a visitor.
import hello from "../../../docs/examples/hello.reed";
import json from "../../../docs/examples/json.reed";
import mandelbrot from "../../../docs/examples/mandelbrot.reed";
import primes from "../../../docs/examples/primes.reed";
import wordcount from "../../../docs/examples/wordcount.reed";
import checks from "../examples/checks.reed";

export const EXAMPLES: readonly { name: string; source: string; stdin?: string }[] = [
  { name: "Safety checks", source: checks },
  { name: "Hello", source: hello },
  { name: "Primes", source: primes },
  { name: "Mandelbrot", source: mandelbrot },
  { name: "JSON", source: json, stdin: '{"name": "Reed", "modes": [1, 2.5, true, null]}' },
  { name: "Word count", source: wordcount, stdin: "the reed bends and the reed stands" },
];
