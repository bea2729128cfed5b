package io.rookery.selector;

import java.util.List;
import java.util.function.Predicate;

/** A node of a parsed selector. */
sealed interface SelectorCondition {
    SqlTruth test(SelectorFields fields);

    /** TRUE or FALSE by itself. */
    record Constant(SqlTruth truth) implements SelectorCondition {
        @Override
        public SqlTruth test(SelectorFields fields) {
            return truth;
        }
    }

    record Not(SelectorCondition negated) implements SelectorCondition {
        @Override
        public SqlTruth test(SelectorFields fields) {
            return negated.test(fields).not();
        }
    }

    /** AND, which one false part decides, or OR, which one true part decides. */
    record Junction(SqlTruth decisive, List<SelectorCondition> parts) implements SelectorCondition {
        @Override
        public SqlTruth test(SelectorFields fields) {
            SqlTruth result = decisive.not();
            for (int i = 0; i < parts.size() && result != decisive; i++) {
                SqlTruth part = parts.get(i).test(fields);
                if (part != decisive.not()) {
                    result = part;
                }
            }
            return result;
        }
    }

    record IsNull(int slot) implements SelectorCondition {
        @Override
        public SqlTruth test(SelectorFields fields) {
            return SqlTruth.of(fields.get(slot) == null);
        }
    }

    /** A comparison, BETWEEN, IN or LIKE. It is unknown for a field that is null, or cannot be read as the type. */
    record OnValue<T>(int slot, LiteralType<T> type, Predicate<T> rule) implements SelectorCondition {
        @Override
        public SqlTruth test(SelectorFields fields) {
            ByteSpan bytes = fields.get(slot);
            T value = bytes == null ? null : type.read(bytes);
            return value == null ? SqlTruth.UNKNOWN : SqlTruth.of(rule.test(value));
        }
    }
}
