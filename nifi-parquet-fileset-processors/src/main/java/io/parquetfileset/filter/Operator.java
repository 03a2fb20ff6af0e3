package io.parquetfileset.filter;

import org.jspecify.annotations.Nullable;

/** A comparison, as the outcomes that satisfy it. */
record Operator(boolean below, boolean equal, boolean above) {
    static final Operator EQUAL = new Operator(false, true, false);
    static final Operator AT_LEAST = new Operator(false, true, true);
    static final Operator AT_MOST = new Operator(true, true, false);

    static @Nullable Operator of(String symbol) {
        return switch (symbol) {
            case "=", "==" -> EQUAL;
            case "<>", "!=" -> EQUAL.not();
            case ">=" -> AT_LEAST;
            case "<" -> AT_LEAST.not();
            case "<=" -> AT_MOST;
            case ">" -> AT_MOST.not();
            default -> null;
        };
    }

    Operator not() {
        return new Operator(!below, !equal, !above);
    }

    Operator mirrored() {
        return new Operator(/* below= */ above, equal, /* above= */ below);
    }

    boolean accepts(int comparison) {
        return comparison < 0 ? below : comparison == 0 ? equal : above;
    }

    /** Whether some value might satisfy this, given how the least and the greatest compare. */
    boolean acceptsAnyBetween(int least, int greatest) {
        return (below && least < 0) || (above && greatest > 0) || (equal && least <= 0 && greatest >= 0);
    }
}
