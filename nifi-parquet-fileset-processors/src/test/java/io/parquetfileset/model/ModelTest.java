package io.parquetfileset.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Interleaves the steps of writers, compactions and readers by a seed. {@code -Dmodel.seeds=10000} makes the long run. */
class ModelTest {
    @Test
    void noRowIsLostOrDoubledAndNoReplacementIsSeenInPart() {
        int first = Integer.getInteger("model.first", 1);
        for (int seed = first; seed < first + Integer.getInteger("model.seeds", 300); seed++) {
            Throwable fault = catchThrowable(new Lake(seed, false)::run);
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
