package io.parquetfileset.processors;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.tasks.StopDeadline;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.exception.FlowFileAccessException;
import org.jspecify.annotations.Nullable;

/**
 * One call of a processor by NiFi.
 *
 * @param processor its identifier
 * @param inCharge whether this node does the work that no FlowFile asks for
 */
record Trigger(
        ProcessContext context,
        ProcessSession session,
        ComponentLog log,
        String processor,
        StopSignal stop,
        BooleanSupplier inCharge) {

    /** Work that transfers all that it makes, and {@code incoming} too. After an exception it has made nothing. */
    interface OneStep {
        void process(Trigger trigger, Settings settings, @Nullable FlowFile incoming) throws IOException;
    }

    Settings settings(@Nullable FlowFile flowFile) {
        return new Settings(context, flowFile == null ? Map.of() : flowFile.getAttributes(), stop);
    }

    /** Sends the FlowFile to failure or, without one, only raises the bulletin. */
    void fail(@Nullable FlowFile flowFile, String reason) {
        // What was cut off by a stop has not failed.
        StopDeadline.check();
        log.error("{}", reason);
        if (flowFile == null) {
            context.yield();
        } else {
            session.transfer(
                    session.penalize(session.putAttribute(flowFile, Attributes.ERROR, reason)),
                    FileSetProcessor.FAILURE);
        }
    }

    /** Leaves the FlowFile in its queue for a later try, since its work is neither done nor failed. */
    void hold(@Nullable FlowFile flowFile, String reason) {
        StopDeadline.check();
        log.error("{}", reason);
        if (flowFile != null) {
            session.transfer(session.penalize(flowFile));
        }
    }

    /** Does the work for an incoming FlowFile or, without input, on the schedule. */
    void inOneStep(OneStep work) {
        FlowFile incoming = session.get();
        if (incoming == null && (context.hasNonLoopConnection() || !inCharge.getAsBoolean())) {
            return;
        }
        try {
            work.process(this, settings(incoming), incoming);
        } catch (FlowFileAccessException | CancellationException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            fail(incoming, FileSetException.explain(e));
        }
    }
}
