package io.parquetfileset.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private static final long MB = 1 << 20;
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private final MemoryBudget budget = new MemoryBudget(256 * MB);

    private static Future<?> requiring(MemoryBudget.Lease lease, long bytes) {
        FutureTask<Long> task = new FutureTask<>(() -> {
            lease.require(bytes);
            return bytes;
        });
        Workers.execute(task);
        return task;
    }

    private static void assertWaits(MemoryBudget.Holder holder, Future<?> task) throws InterruptedException {
        while (holder.waiting() == 0 && !task.isDone()) {
            Thread.sleep(1);
        }
        assertThat(task).isNotDone();
    }

    @Test
    void noHolderGetsAllOfIt() {
        MemoryBudget.Holder greedy = budget.holder();
        assertThat(greedy.lease().tryGrow(224 * MB)).isTrue();
        assertThat(greedy.lease().tryGrow(1)).isFalse();
        assertThat(budget.holder().lease().tryGrow(32 * MB)).isTrue();
        assertThat(budget.holder().lease().tryGrow(1)).isFalse();
    }

    @Test
    void largeOverdraftsTakeTurnsAndSmallOnesPass() throws IOException, InterruptedException {
        MemoryBudget.Lease first = budget.holder().lease();
        first.require(300 * MB);
        MemoryBudget.Holder holder = budget.holder();
        MemoryBudget.Lease second = holder.lease();
        Future<?> waiting = requiring(second, 300 * MB);
        assertWaits(holder, waiting);
        try (MemoryBudget.Lease small = budget.holder().lease()) {
            assertThat(requiring(small, 32 * MB)).succeedsWithin(PATIENCE);
        }
        first.shrink(10 * MB);
        assertThat(waiting).succeedsWithin(PATIENCE);
        first.close();
        second.close();
        assertThat(budget.used()).isZero();
    }

    @Test
    void workThatIsAheadOverdrawsOnlyOnceItIsDue() throws InterruptedException {
        MemoryBudget.Holder holder = budget.holder();
        MemoryBudget.Lease lease = holder.leaseAhead();
        Future<?> waiting = requiring(lease, 300 * MB);
        assertWaits(holder, waiting);
        lease.becomeDue();
        assertThat(waiting).succeedsWithin(PATIENCE);
    }

    @Test
    void closingEndsAWait() throws InterruptedException {
        MemoryBudget.Holder holder = budget.holder();
        MemoryBudget.Lease lease = holder.leaseAhead();
        Future<?> waiting = requiring(lease, 300 * MB);
        assertWaits(holder, waiting);
        lease.close();
        assertThat(waiting).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("given up");
        assertThat(budget.used()).isZero();
    }
}
