package io.rookery.selector;

import io.rookery.selector.SelectorCondition.Constant;
import io.rookery.selector.SelectorCondition.IsNull;
import io.rookery.selector.SelectorCondition.Junction;
import io.rookery.selector.SelectorCondition.Not;
import io.rookery.selector.SelectorCondition.OnValue;
import io.rookery.selector.SelectorToken.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Parses one filter by recursive descent, and keeps it within the limits.
 *
 * <pre>
 * or        = and {OR and}
 * and       = unary {AND unary}
 * unary     = NOT unary | "(" or ")" | condition
 * condition = TRUE | FALSE | literal operator field | field operator literal | field IS [NOT] NULL
 *           | field [NOT] (BETWEEN literal AND literal | IN "(" literal {"," literal} ")" | LIKE text [ESCAPE text])
 * field     = name | quoted name | KEY "(" ")"
 * </pre>
 */
final class SelectorParser {
    private static final int MAX_CHARACTERS = 8192;
    private static final int MAX_CONDITIONS = 100;
    private static final int MAX_DEPTH = 32;
    private static final int MAX_SEARCHES = 16;

    private final SelectorLexer lexer;
    private final List<String> headerNames = new ArrayList<>();
    private SelectorToken previous;
    private SelectorToken token;
    private int conditions;
    private int depth;
    private int searches;

    SelectorParser(String text) {
        lexer = new SelectorLexer(text);
        lexer.refuseIfLongerThan(MAX_CHARACTERS);
        token = lexer.next();
        previous = token;
    }

    SelectorCondition filter() {
        if (token.kind() == Kind.END) {
            throw refusal(token, "it is empty. Write a condition such as region = 'eu', or TRUE for every record.");
        }
        SelectorCondition filter = or();
        if (token.kind() != Kind.END) {
            throw refusal(token, SelectorMistakes.afterCondition(previous, token));
        }
        return filter;
    }

    /** Those that the filter names, in the order of their slots. */
    List<ByteSpan> headerNames() {
        return headerNames.stream().map(ByteSpan::of).toList();
    }

    private SelectorCondition or() {
        return junction("OR", SqlTruth.TRUE, this::and);
    }

    private SelectorCondition and() {
        return junction("AND", SqlTruth.FALSE, this::unary);
    }

    private SelectorCondition junction(String keyword, SqlTruth decisive, Supplier<SelectorCondition> part) {
        List<SelectorCondition> parts = new ArrayList<>();
        do {
            parts.add(part.get());
        } while (accept(keyword));
        return parts.size() == 1 ? parts.get(0) : new Junction(decisive, List.copyOf(parts));
    }

    private SelectorCondition unary() {
        if (!token.is("NOT") && !token.is("(")) {
            return condition();
        }
        if (++depth > MAX_DEPTH) {
            throw refusal(token, "parentheses and NOT may be nested " + MAX_DEPTH + " deep. Remove some levels.");
        }
        SelectorToken opening = take();
        SelectorCondition nested = opening.is("NOT") ? new Not(unary()) : or();
        if (opening.is("(") && !accept(")")) {
            throw token.kind() == Kind.END
                    ? refusal(opening, "this parenthesis is not closed. Add a ) for it.")
                    : refusal(token, SelectorMistakes.afterCondition(previous, token));
        }
        depth--;
        return nested;
    }

    private SelectorCondition condition() {
        if (!token.isField() && !token.isLiteral()) {
            throw refusal(token, SelectorMistakes.insteadOfCondition(previous, token));
        }
        if (++conditions > MAX_CONDITIONS) {
            throw refusal(
                    token, "it may have " + MAX_CONDITIONS + " conditions. An IN list counts as one, so use that.");
        }
        if (token.isLiteral()) {
            return literalFirst();
        }
        int slot = field();
        if (token.kind() == Kind.OPERATOR) {
            SelectorToken operator = take();
            return comparison(slot, operator, 1, typeOf(token), take());
        }
        if (accept("IS")) {
            boolean negated = accept("NOT");
            expect("NULL", "IS goes only with NULL. Write IS NULL or IS NOT NULL, or compare with = or <>.");
            return negated ? new Not(new IsNull(slot)) : new IsNull(slot);
        }
        return accept("NOT") ? new Not(betweenInOrLike(slot)) : betweenInOrLike(slot);
    }

    private SelectorCondition literalFirst() {
        SelectorToken literal = take();
        if (token.kind() != Kind.OPERATOR) {
            if (literal.isBoolean()) {
                return new Constant(SqlTruth.of(literal.is("TRUE")));
            }
            throw refusal(
                    literal,
                    "a value is not a condition. Begin with a header's name, without single quotes, as in region IN ('eu', 'us').");
        }
        SelectorToken operator = take();
        if (!token.isField()) {
            throw refusal(
                    literal,
                    "this value is not compared with a header. Write a header's name bare or in double quotes, as in \"region\" = 'eu'.");
        }
        return comparison(field(), operator, -1, typeOf(literal), literal);
    }

    private int field() {
        SelectorToken name = take();
        if (name.is("KEY")) {
            if (!accept("(") || !accept(")")) {
                throw refusal(
                        name,
                        "this could be the key or a header. Write KEY() for the record's key, or \"" + name.text()
                                + "\" for the header.");
            }
            return SelectorFields.KEY_SLOT;
        }
        if (!headerNames.contains(name.text())) {
            headerNames.add(name.text());
        }
        return SelectorFields.slotOfHeader(headerNames.indexOf(name.text()));
    }

    /** The direction is -1 if the literal stands on the left. */
    private <T> SelectorCondition comparison(
            int slot, SelectorToken operator, int direction, LiteralType<T> type, SelectorToken literal) {
        if (literal.isBoolean() && !operator.is("=") && !operator.is("<>")) {
            throw unordered(operator);
        }
        T bound = valueOf(literal, type);
        boolean below = operator.text().contains("<");
        boolean equal = operator.text().contains("=");
        boolean above = operator.text().contains(">");
        return new OnValue<>(slot, type, value -> {
            int order = direction * type.order().compare(value, bound);
            return order == 0 ? equal : (order < 0 ? below : above);
        });
    }

    private SelectorCondition betweenInOrLike(int slot) {
        if (accept("BETWEEN")) {
            return between(slot, typeOf(token));
        } else if (accept("IN")) {
            expect("(", "IN needs a list in parentheses. Write it as in region IN ('eu', 'us').");
            return in(slot, typeOf(token));
        } else if (accept("LIKE")) {
            return like(slot);
        }
        throw refusal(token, SelectorMistakes.insteadOfOperator(previous, token));
    }

    private <T> SelectorCondition between(int slot, LiteralType<T> type) {
        SelectorToken first = token;
        if (first.isBoolean()) {
            throw unordered(first);
        }
        T low = literal(type);
        expect("AND", "BETWEEN needs AND between its ends. Write it as in amount BETWEEN 1 AND 9.");
        T high = literal(type);
        if (type.order().compare(low, high) > 0) {
            throw refusal(
                    first,
                    "nothing lies between these, as the first is the greater. Swap them"
                            + (first.kind() == Kind.TEXT ? ", or leave out the quotes if they are numbers." : "."));
        }
        return new OnValue<>(
                slot,
                type,
                value -> type.order().compare(value, low) >= 0 && type.order().compare(value, high) <= 0);
    }

    private <T> SelectorCondition in(int slot, LiteralType<T> type) {
        List<T> members = new ArrayList<>();
        do {
            members.add(literal(type));
        } while (accept(","));
        expect(")", "the list neither goes on nor ends. Put commas between its values, and a ) after the last.");
        List<T> sorted = members.stream().sorted(type.order()).toList();
        return new OnValue<>(slot, type, value -> Collections.binarySearch(sorted, value, type.order()) >= 0);
    }

    private SelectorCondition like(int slot) {
        if (token.kind() != Kind.TEXT) {
            throw refusal(token, "LIKE needs a pattern. Put it in single quotes, as in type LIKE 'order.%'.");
        }
        SelectorToken text = take();
        int escape = accept("ESCAPE") ? escapeCharacter() : LikePattern.NO_ESCAPE;
        LikePattern pattern = LikePattern.parse(text.text(), escape, problem -> refusal(text, problem));
        if (pattern.searches() && ++searches > MAX_SEARCHES) {
            throw refusal(
                    text,
                    "it may have " + MAX_SEARCHES + " patterns with something between two %. "
                            + "Use IN, or patterns with a single %.");
        }
        return new OnValue<>(slot, LiteralType.TEXT, pattern::matches);
    }

    private int escapeCharacter() {
        if (token.kind() != Kind.TEXT || token.text().codePoints().count() != 1) {
            throw refusal(token, "ESCAPE needs one character in single quotes. Write it as in ESCAPE '!'.");
        }
        return take().text().codePointAt(0);
    }

    private <T> T literal(LiteralType<T> type) {
        LiteralType<?> found = typeOf(token);
        if (!found.equals(type)) {
            throw refusal(
                    token,
                    "this is " + found.description() + ", but the first value is " + type.description()
                            + ". Use values of one type, or two conditions.");
        }
        return valueOf(take(), type);
    }

    private LiteralType<?> typeOf(SelectorToken literal) {
        if (!literal.isLiteral()) {
            throw refusal(literal, SelectorMistakes.insteadOfValue(literal));
        } else if (literal.isBoolean()) {
            return LiteralType.BOOLEAN;
        }
        return literal.kind() == Kind.TEXT ? LiteralType.TEXT : LiteralType.NUMBER;
    }

    private static <T> T valueOf(SelectorToken literal, LiteralType<T> type) {
        return Objects.requireNonNull(type.read(ByteSpan.of(literal.text())));
    }

    private SelectorToken take() {
        previous = token;
        token = lexer.next();
        return previous;
    }

    private boolean accept(String keywordOrSymbol) {
        boolean found = token.is(keywordOrSymbol);
        if (found) {
            take();
        }
        return found;
    }

    private void expect(String keywordOrSymbol, String causeAndCure) {
        if (!accept(keywordOrSymbol)) {
            throw refusal(token, causeAndCure);
        }
    }

    private InvalidSelectorException unordered(SelectorToken at) {
        return refusal(at, "TRUE and FALSE have no order. Compare them with = or <>.");
    }

    private InvalidSelectorException refusal(SelectorToken at, String causeAndCure) {
        return lexer.refusal(at.start(), causeAndCure);
    }
}
