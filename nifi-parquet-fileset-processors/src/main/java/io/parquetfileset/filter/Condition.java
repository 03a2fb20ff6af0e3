package io.parquetfileset.filter;

import java.util.List;

/**
 * A parsed filter. NOT is pushed into the leaves, so SQL's three truth values reduce to one question: is it true?
 */
sealed interface Condition {
    Condition TRUE = new Junction(true, List.of());
    Condition FALSE = new Junction(false, List.of());

    /** True exactly where this is false, and so never where this is unknown. */
    Condition not();

    /** AND if {@code all}, else OR. */
    record Junction(boolean all, List<Condition> parts) implements Condition {
        @Override
        public Condition not() {
            return new Junction(!all, parts.stream().map(Condition::not).toList());
        }
    }

    /** Neither true nor false, as a comparison with NULL is. */
    record Unknown() implements Condition {
        @Override
        public Condition not() {
            return this;
        }
    }

    /** A test of one column; {@code path} has more than one name for a nested field. */
    sealed interface Leaf extends Condition {
        List<String> path();
    }

    record Compare(List<String> path, Operator operator, Literal literal) implements Leaf {
        @Override
        public Condition not() {
            return new Compare(path, operator.not(), literal);
        }
    }

    record In(List<String> path, List<Literal> literals, boolean negated) implements Leaf {
        @Override
        public Condition not() {
            return new In(path, literals, !negated);
        }
    }

    record Like(List<String> path, LikePattern pattern, boolean negated) implements Leaf {
        @Override
        public Condition not() {
            return new Like(path, pattern, !negated);
        }
    }

    record IsNull(List<String> path, boolean negated) implements Leaf {
        @Override
        public Condition not() {
            return new IsNull(path, !negated);
        }
    }

    /** Made by the product and never parsed, for a column that has the type of the values. */
    record Among(List<String> path, ValueSet values) implements Leaf {
        @Override
        public Condition not() {
            throw new UnsupportedOperationException("A set of values may hold more than were added");
        }
    }

    record CompareColumns(List<String> left, Operator operator, List<String> right) implements Condition {
        @Override
        public Condition not() {
            return new CompareColumns(left, operator.not(), right);
        }
    }
}
