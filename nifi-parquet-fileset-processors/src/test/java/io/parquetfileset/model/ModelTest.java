package io.parquetfileset.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;

/** Interleaves the steps of writers, deletions, compactions and readers by a seed. {@code -Dmodel.seeds=10000} makes the long run. */
class ModelTest {
    @Test
    void noRowIsLostOrDoubledAndNoReplacementIsSeenInPart() {
        forEachSeed(300, seed -> new Lake(seed, false)::run);
    }

    @Test
    void upsertsDeletionsAndRetypingChangeEachRowOnce() {
        forEachSeed(150, seed -> new KeyedLake(seed, false)::run);
    }

    @Test
    void itNoticesWhenUpsertsDoNotCheckForConflicts() {
        assertThat(IntStream.rangeClosed(1, 20).mapToObj(seed -> catchThrowable(new KeyedLake(seed, true)::run)))
                .anyMatch(fault ->
                        fault instanceof AssertionError && fault.getMessage().contains("duplicate"));
    }

    private static void forEachSeed(int seeds, IntFunction<ThrowableAssert.ThrowingCallable> model) {
        int first = Integer.getInteger("model.first", 1);
        for (int seed = first; seed < first + Integer.getInteger("model.seeds", seeds); seed++) {
            Throwable fault = catchThrowable(model.apply(seed));
            if (fault != null) {
                throw new AssertionError("Seed " + seed + ": " + fault, fault);
            }
        }
    }

    @Test
    void itNoticesWhenTheConflictCheckIsTakenOut() {
        assertThat(IntStream.rangeClosed(1, 20).mapToObj(seed -> catchThrowable(new Lake(seed, true)::run)))
                .anyMatch(fault ->
                        fault instanceof AssertionError && fault.getMessage().contains("duplicate"));
    }
}
