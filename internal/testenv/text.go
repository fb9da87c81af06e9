package testenv

// AwkwardFragments are pieces of text that exercise the edge cases of a tokenizer's splitting rules.
var AwkwardFragments = []string{
	"a", "e", "s", "t", "re", "LL", "A", "Z", "the", "HTTP", "'", "'s", "'S", "'ll", "'Ve", "'d", "ǅ", "ʰ", "ſ", "İ", "é", "É",
	"\u0301", "\u093f", "\u20dd", "日本", "の", "ж", "Ж", "ع", "ก", "👩", "\u200d", "1", "234", "½", "٣", "Ⅷ",
	" ", "  ", "\t", "\n", "\r", "\r\n", "\u00a0", "\u2028", "\u3000", "\u0085", "\v", "\x1c", "\ufeff", "\x00", "\xff",
	"/", "//", `":"`, "{", "},", "_", "-", "=", "<|endoftext|>",
}
