package io.parquetfileset.processors;

import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.exception.FlowFileAccessException;
import org.jspecify.annotations.Nullable;

/** A processor that does its work in one step: for each incoming FlowFile or, without input, on its schedule. */
public abstract class WholeSetProcessor extends SelectingProcessor {
    /** Transfers all that it makes, and {@code incoming} too. After an exception it has made nothing. */
    abstract void process(Settings settings, ProcessSession session, @Nullable FlowFile incoming) throws IOException;

    @Override
    public final void onTrigger(ProcessContext context, ProcessSession session) {
        FlowFile incoming = session.get();
        if (incoming == null && (context.hasNonLoopConnection() || !isInCharge())) {
            return;
        }
        try {
            process(new Settings(context, incoming == null ? Map.of() : incoming.getAttributes()), session, incoming);
        } catch (CancellationException stopped) {
            session.rollback();
        } catch (FlowFileAccessException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            fail(context, session, incoming, FileSetException.explain(e));
        }
    }
}
