package io.rookery.selector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Selectors agree with a slow and plain reference, made of maps, BigDecimal and regular expressions. */
class SelectorPropertiesTest {
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,4})?");
    private static final List<String> OPERATORS = List.of("=", "<>", "<", "<=", ">", ">=");
    private static final List<String> FIELDS = List.of("a", "ab", "b.c-d", "\"in\"", "KEY()");
    private static final List<String> VALUES = List.of("", "1", "1.0", "-2", "10", "x", "xy", "é", "TRUE", "false");
    // A character that no pattern has.
    private static final char INVALID_BYTE = '#';

    // The reference's truth is a number, so that AND is the minimum, OR the maximum, and NOT the negative.
    private static final List<SqlTruth> TRUTHS = List.of(SqlTruth.FALSE, SqlTruth.UNKNOWN, SqlTruth.TRUE);

    /** The binding is 0 for OR, 1 for AND and 2 for the rest. */
    private record Expression(String text, int binding, int truth) {
        String within(int outerBinding) {
            return binding < outerBinding ? "(" + text + ")" : text;
        }
    }

    @Property(tries = 2000, seed = "1")
    void wholeFiltersMeanWhatSqlSays(@ForAll long seed) {
        var random = new Random(seed);
        var record = new FilteredRecord();
        Map<String, String> fields = new HashMap<>();
        for (int i = random.nextInt(10); i > 0; i--) {
            String field = pick(random, FIELDS);
            String value = random.nextInt(8) == 0 ? null : pick(random, VALUES);
            byte[] bytes = value == null ? null : value.getBytes(UTF_8);
            fields.put(field, value);
            if (field.equals("KEY()")) {
                record.key(bytes);
            } else {
                record.header(field.replace("\"", ""), bytes);
            }
        }
        Expression filter = expression(random, fields, 4);

        assertThat(record.truthOf(filter.text()))
                .as("%s on %s", filter.text(), fields)
                .isEqualTo(TRUTHS.get(filter.truth() + 1));
    }

    @Property(tries = 100, seed = "2")
    void numbersAreReadAndOrderedAsBigDecimalsAre(@ForAll long seed) {
        var random = new Random(seed);
        List<String> parts = List.of("0", "0", "00", "1", "1", "9", "9007199254740993", ".", ".", "-", "+", "e", "E-");
        List<String> texts =
                Stream.generate(() -> some(random, 6, parts)).limit(100).toList();
        for (String text : texts) {
            assertThat(DecimalText.read(ByteSpan.of(text)) != null)
                    .as(text)
                    .isEqualTo(number(text).isPresent());
        }
        List<String> numbers = texts.stream().filter(NUMBER.asMatchPredicate()).toList();
        for (String one : numbers) {
            for (String other : numbers) {
                int order = DecimalText.read(ByteSpan.of(one)).compare(DecimalText.read(ByteSpan.of(other)));
                assertThat(Integer.signum(order))
                        .as("%s against %s", one, other)
                        .isEqualTo(new BigDecimal(one).compareTo(new BigDecimal(other)));
            }
        }
    }

    @Property(tries = 1000, seed = "3")
    void patternsMatchAsRegularExpressionsDo(@ForAll long seed) {
        var random = new Random(seed);
        List<String> elements = Stream.generate(
                        () -> pick(random, List.of("%", "%", "%", "_", "_", "a", "a", "b", "é", "😀", "!%", "!!")))
                .limit(random.nextInt(8))
                .toList();
        String filter = "KEY() LIKE '" + String.join("", elements) + "' ESCAPE '!'";
        Selector selector = Selector.parse(filter);
        Pattern reference = Pattern.compile(
                elements.stream()
                        .map(element -> switch (element) {
                            case "%" -> ".*";
                            case "_" -> ".";
                            default -> element.replaceFirst("!", "");
                        })
                        .collect(joining()),
                Pattern.DOTALL);
        List<String> characters = List.of("a", "a", "b", "é", "€", "😀", "%", "!", "\n");

        for (int i = 0; i < 20; i++) {
            // Texts that nearly match tell the most.
            byte[] text = elements.stream()
                    .map(element -> element.equals("%") || element.equals("_") || random.nextInt(8) == 0
                            ? some(random, 2, characters)
                            : element.replaceFirst("!", ""))
                    .collect(joining())
                    .getBytes(UTF_8);
            if (text.length > 0 && random.nextInt(3) == 0) {
                text[random.nextInt(text.length)] = (byte) random.nextInt(0x80, 0x100);
            }
            assertThat(new FilteredRecord().key(text).<Boolean>read(selector::matches))
                    .as("%s on %s", filter, decode(text))
                    .isEqualTo(reference.matcher(decode(text)).matches());
        }
    }

    @Property(tries = 3000, seed = "4")
    void charactersAreThoseOfTheJdkInBothDirections(@ForAll long seed) {
        var random = new Random(seed);
        List<Integer> edges =
                List.of(0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, 0xf8);
        byte[] bytes = new byte[30];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = pick(random, edges).byteValue();
        }
        var text = new ByteSpan(ByteBuffer.wrap(bytes), 0, bytes.length);
        var read = new StringBuilder();
        int index = 0;
        while (index < bytes.length) {
            int character = Utf8Characters.at(text, index);
            read.appendCodePoint(character == Utf8Characters.INVALID ? INVALID_BYTE : character);
            assertThat(Utf8Characters.before(text, index + Utf8Characters.width(character)))
                    .isEqualTo(index);
            index += Utf8Characters.width(character);
        }
        assertThat(read).hasToString(decode(bytes));
    }

    @Property(tries = 3000, seed = "5")
    void aMistypedFilterWorksOrIsRefusedInOneLine(@ForAll long seed) {
        var random = new Random(seed);
        var filter = new StringBuilder(expression(random, Map.of(), 2).text());
        int at = random.nextInt(filter.length());
        List<String> typos =
                List.of("'", "\"", "(", ")", ",", "-", ".", "e", "=", "\n", "\r", "\0", "\uD83D", " NOT ", " ESCAPE ");
        filter.replace(at, at + random.nextInt(4), some(random, 2, typos));
        try {
            assertThat(FilteredRecord.of("a=1;ab=x;#=é").matches(filter.toString()))
                    .isEqualTo(FilteredRecord.of("#=é;ab=x;unnamed=2;a=1").matches(filter.toString()));
        } catch (InvalidSelectorException refusal) {
            assertThat(refusal.getMessage())
                    .matches("The filter is invalid at (line \\d+, )?column \\d+, \\P{C}+: \\P{C}+\\. \\P{C}+\\.");
        }
    }

    private static Expression expression(Random random, Map<String, String> fields, int depth) {
        int kind = depth == 0 ? 3 : random.nextInt(4);
        if (kind == 3) {
            String field = pick(random, FIELDS);
            return condition(random, field, Optional.ofNullable(fields.get(field)));
        }
        Expression left = expression(random, fields, depth - 1);
        if (kind == 2) {
            return new Expression("NOT " + left.within(2), 2, -left.truth());
        }
        Expression right = expression(random, fields, depth - 1);
        return kind == 0
                ? new Expression(left.text() + " or " + right.text(), 0, Math.max(left.truth(), right.truth()))
                : new Expression(left.within(1) + "\nAnd " + right.within(1), 1, Math.min(left.truth(), right.truth()));
    }

    private static Expression condition(Random random, String field, Optional<String> value) {
        return switch (random.nextInt(8)) {
            case 0 -> new Expression(field + " IS NULL", 2, truth(value.isEmpty()));
            case 1 -> new Expression(field + " is not null", 2, truth(value.isPresent()));
            case 2 -> new Expression(field + " NOT LIKE 'x%'", 2, truth(value.map(text -> !text.startsWith("x"))));
            case 3 ->
                new Expression(
                        field + " = true",
                        2,
                        truth(value.filter(text -> text.matches("(?i)true|false"))
                                .map(Boolean::parseBoolean)));
            case 4, 5 -> ordered(random, field, value, VALUES, text -> "'" + text + "'");
            default ->
                ordered(
                        random,
                        field,
                        value.flatMap(SelectorPropertiesTest::number),
                        Stream.of("-2", "0", "1", "1.00", "1e1")
                                .map(BigDecimal::new)
                                .toList(),
                        BigDecimal::toString);
        };
    }

    private static <T extends Comparable<T>> Expression ordered(
            Random random, String field, Optional<T> value, List<T> literals, Function<T, String> spelling) {
        List<T> some = new ArrayList<>(List.of(pick(random, literals), pick(random, literals), pick(random, literals)));
        T first = some.get(0);
        String operator = pick(random, OPERATORS);
        IntPredicate holds = order -> List.of(order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0)
                .get(OPERATORS.indexOf(operator));
        String not = random.nextBoolean() ? " NOT" : "";
        int sign = not.isEmpty() ? 1 : -1;
        return switch (random.nextInt(4)) {
            case 0 ->
                new Expression(
                        field + operator + spelling.apply(first),
                        2,
                        truth(value.map(read -> holds.test(read.compareTo(first)))));
            case 1 ->
                new Expression(
                        spelling.apply(first) + operator + field,
                        2,
                        truth(value.map(read -> holds.test(first.compareTo(read)))));
            case 2 ->
                new Expression(
                        field + not + some.stream().map(spelling).collect(joining(", ", " IN (", ")")),
                        2,
                        sign * truth(value.map(read -> some.stream().anyMatch(each -> each.compareTo(read) == 0))));
            default -> {
                some.sort(Comparator.naturalOrder());
                T low = some.get(0);
                T high = some.get(2);
                yield new Expression(
                        field + not + " BETWEEN " + spelling.apply(low) + " AND " + spelling.apply(high),
                        2,
                        sign * truth(value.map(read -> read.compareTo(low) >= 0 && read.compareTo(high) <= 0)));
            }
        };
    }

    private static int truth(boolean known) {
        return known ? 1 : -1;
    }

    private static int truth(Optional<Boolean> perhapsKnown) {
        return perhapsKnown.map(known -> truth(known)).orElse(0);
    }

    private static Optional<BigDecimal> number(String text) {
        return Optional.of(text).filter(NUMBER.asMatchPredicate()).map(BigDecimal::new);
    }

    private static String decode(byte[] bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer input = ByteBuffer.wrap(bytes);
        CharBuffer output = CharBuffer.allocate(bytes.length);
        while (decoder.decode(input, output, true).isError()) {
            input.get();
            output.put(INVALID_BYTE);
        }
        return output.flip().toString();
    }

    private static String some(Random random, int most, List<String> parts) {
        return Stream.generate(() -> pick(random, parts))
                .limit(random.nextInt(most + 1))
                .collect(joining());
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
