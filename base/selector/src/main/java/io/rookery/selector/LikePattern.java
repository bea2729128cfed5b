package io.rookery.selector;

import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A pattern of LIKE. What comes before its first % and after its last is compared at the ends of the text. What lies
 * between is searched for in one pass, where a regular expression would backtrack for hours over a large header.
 */
final class LikePattern {
    static final int MAX_SEARCHED_CHARACTERS = Long.SIZE;
    static final int NO_ESCAPE = -1;

    // A pattern's elements are code points and these two.
    private static final int ANY_CHARACTER = -2;
    private static final int ANY_TEXT = -3;

    private final int[] prefix;
    private final int[] suffix;
    private final boolean hasAnyText;
    private final @Nullable Search search;

    private LikePattern(int[] prefix, int[] suffix, boolean hasAnyText, @Nullable Search search) {
        this.prefix = prefix;
        this.suffix = suffix;
        this.hasAnyText = hasAnyText;
        this.search = search;
    }

    /** If the pattern is bad, it throws what the function makes of the cause and the cure. */
    static LikePattern parse(String pattern, int escape, Function<String, InvalidSelectorException> refusal) {
        int[] elements = elements(pattern, escape, refusal);
        int[] percents = IntStream.range(0, elements.length)
                .filter(i -> elements[i] == ANY_TEXT)
                .toArray();
        if (percents.length == 0) {
            return new LikePattern(elements, new int[0], false, null);
        }
        int first = percents[0];
        int last = percents[percents.length - 1];
        int searched = last - first + 1 - percents.length;
        if (searched > MAX_SEARCHED_CHARACTERS) {
            throw refusal.apply(
                    "the pattern has " + searched + " characters between its first and last %, and may have "
                            + MAX_SEARCHED_CHARACTERS + ". Search for a shorter part.");
        }
        return new LikePattern(
                Arrays.copyOf(elements, first),
                Arrays.copyOfRange(elements, last + 1, elements.length),
                true,
                searched == 0 ? null : new Search(Arrays.copyOfRange(elements, first, last)));
    }

    /** Whether its cost grows with the size of the text. */
    boolean searches() {
        return search != null;
    }

    boolean matches(ByteSpan text) {
        int from = endOfMatch(prefix, text, 0);
        if (from < 0 || !hasAnyText) {
            return from == text.length();
        }
        int to = text.length();
        for (int i = 0; i < suffix.length && to > from; i++) {
            to = Utf8Characters.before(text, to);
        }
        return endOfMatch(suffix, text, to) >= 0 && (search == null || search.finds(text, from, to));
    }

    /** Where the text goes on behind the elements, or -1 if it does not have them at the start. */
    private static int endOfMatch(int[] elements, ByteSpan text, int start) {
        int index = start;
        for (int element : elements) {
            int character = Utf8Characters.at(text, index);
            if (index == text.length() || (element != ANY_CHARACTER && element != character)) {
                return -1;
            }
            index += Utf8Characters.width(character);
        }
        return index;
    }

    private static int[] elements(String pattern, int escape, Function<String, InvalidSelectorException> refusal) {
        IntStream.Builder elements = IntStream.builder();
        var characters = pattern.codePoints().iterator();
        while (characters.hasNext()) {
            int character = characters.nextInt();
            if (character == escape) {
                int escaped = characters.hasNext() ? characters.nextInt() : NO_ESCAPE;
                if (escaped != '%' && escaped != '_' && escaped != escape) {
                    throw refusal.apply("the escape character must be followed by %, _ or itself. "
                            + "Write it twice to match it.");
                }
                elements.add(escaped);
            } else if (character == '%') {
                elements.add(ANY_TEXT);
            } else {
                elements.add(character == '_' ? ANY_CHARACTER : character);
            }
        }
        return elements.build().toArray();
    }

    /** The Shift-And algorithm: bit N of the state says that the text so far ends in the first N + 1 characters. */
    private static final class Search {
        private static final int ASCII = 128;

        private final int[] others;
        // For each character, the bits of the elements that it matches: first ASCII, then the others, then the rest.
        private final long[] masks;
        // The bits of the characters that a % follows. Once they are set, they stay.
        private final long lasting;
        private final long complete;

        Search(int[] elements) {
            others = Arrays.stream(elements)
                    .filter(element -> element >= ASCII)
                    .distinct()
                    .sorted()
                    .toArray();
            masks = new long[ASCII + others.length + 1];
            long beforeAnyText = 0;
            long bit = 0;
            for (int element : elements) {
                if (element == ANY_TEXT) {
                    beforeAnyText |= bit;
                    continue;
                }
                bit = bit == 0 ? 1 : bit << 1;
                if (element == ANY_CHARACTER) {
                    for (int i = 0; i < masks.length; i++) {
                        masks[i] |= bit;
                    }
                } else {
                    masks[maskIndex(element)] |= bit;
                }
            }
            lasting = beforeAnyText;
            complete = bit;
        }

        boolean finds(ByteSpan text, int from, int to) {
            long state = 0;
            int index = from;
            while (index < to && (state & complete) == 0) {
                int character = Utf8Characters.at(text, index);
                state = (((state << 1) | 1) & masks[maskIndex(character)]) | (state & lasting);
                index += Utf8Characters.width(character);
            }
            return (state & complete) != 0;
        }

        private int maskIndex(int character) {
            if (character >= 0 && character < ASCII) {
                return character;
            }
            int found = Arrays.binarySearch(others, character);
            return ASCII + (found >= 0 ? found : others.length);
        }
    }
}
