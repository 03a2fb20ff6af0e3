package io.parquetfileset.processors;

import io.parquetfileset.tasks.StopSignal;
import java.util.List;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/** Takes from the writer's queue the FlowFiles that can share a commit. */
final class CommitBatch implements FlowFileFilter {
    private static final long MAX_BYTES = 2L << 30;
    private static final int MAX_PASSED_OVER = 2000;

    private final ProcessContext context;
    private final WriterProperties.Target target;
    private long room;
    private long bytes;
    private int passedOver;

    private CommitBatch(ProcessContext context, WriterProperties.Target target, FlowFile first) {
        this.context = context;
        this.target = target;
        room = context.getProperty(WriterProperties.MAX_FLOWFILES).asLong() - 1;
        bytes = first.getSize();
    }

    /** {@code first}, whose target is {@code target}, and those that go with it. */
    static List<FlowFile> take(
            ProcessContext context, ProcessSession session, FlowFile first, WriterProperties.Target target) {
        CommitBatch others = new CommitBatch(context, target, first);
        return others.room == 0
                ? List.of(first)
                : Stream.concat(Stream.of(first), session.get(others).stream()).toList();
    }

    @Override
    public FlowFileFilterResult filter(FlowFile next) {
        if (!sharesTarget(next)) {
            return ++passedOver < MAX_PASSED_OVER
                    ? FlowFileFilterResult.REJECT_AND_CONTINUE
                    : FlowFileFilterResult.REJECT_AND_TERMINATE;
        }
        bytes += next.getSize();
        if (bytes > MAX_BYTES) {
            return FlowFileFilterResult.REJECT_AND_TERMINATE;
        }
        return --room > 0 ? FlowFileFilterResult.ACCEPT_AND_CONTINUE : FlowFileFilterResult.ACCEPT_AND_TERMINATE;
    }

    private boolean sharesTarget(FlowFile next) {
        try {
            return WriterProperties.target(new Settings(context, next.getAttributes(), StopSignal.NEVER))
                    .equals(target);
        } catch (RuntimeException failsInItsOwnTurn) {
            return false;
        }
    }
}
