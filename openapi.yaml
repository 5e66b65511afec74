openapi: 3.0.3
info:
  title: unmix
  version: "1"
  description: |
    Blind source separation. Upload a recording of mixed signals, wait for the job, and fetch the sources.

    Samples are rows and channels are columns. Channels, components and rows count from 0, and epochs from 1.
    Every error is an RFC 9457 document whose `detail` names the cause and the cure.
  license:
    name: MIT
security:
  - {}
  - apiKey: []
tags:
  - {name: jobs, description: Start and follow a separation.}
  - {name: results, description: What a job found.}
  - {name: service, description: What the service offers and how it is doing.}

paths:
  /jobs:
    post:
      operationId: createJob
      tags: [jobs]
      summary: Upload a recording and queue its separation
      description: |
        The job is stored before the answer is sent, and survives a crash. What can be known at upload is refused
        at upload, and leaves nothing behind. With `from_job` there is no data.
      parameters:
        - $ref: "#/components/parameters/JobQuery"
        - $ref: "#/components/parameters/Prefer"
        - name: Idempotency-Key
          in: header
          description: The same key returns the same job for the same data and parameters, and 422 for others.
          schema: {type: string, maxLength: 255}
          x-go-type-skip-optional-pointer: false
      requestBody: {$ref: "#/components/requestBodies/Upload"}
      responses:
        "202":
          description: The job is stored.
          headers:
            Location:
              required: true
              schema: {type: string}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Refused"}
    get:
      operationId: listJobs
      tags: [jobs]
      summary: List jobs, newest first
      parameters:
        - name: status
          in: query
          schema: {type: string, enum: [queued, running, succeeded, failed, canceled], x-go-type: Status}
          x-go-type-skip-optional-pointer: false
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
          x-go-type-skip-optional-pointer: false
        - name: cursor
          in: query
          description: The `next_cursor` of the page before.
          schema: {type: string}
          x-go-type-skip-optional-pointer: false
      responses:
        "200":
          description: One page of jobs.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobPage"}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getJob
      tags: [jobs]
      summary: Get a job, in any state
      parameters: [{$ref: "#/components/parameters/Prefer"}]
      responses:
        "200": {$ref: "#/components/responses/TheJob"}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      operationId: deleteJob
      tags: [jobs]
      summary: Delete a job and its data, stopping it if it runs
      responses:
        "204": {description: The job is gone.}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: cancelJob
      tags: [jobs]
      summary: Cancel a job
      description: A job that has already ended is returned as it is.
      responses:
        "200": {$ref: "#/components/responses/TheJob"}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/events:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getEvents
      tags: [jobs]
      summary: Follow a job until it ends
      responses:
        "200":
          description: |
            Server-sent events whose data is the job. `progress` comes at once and at each change, a few times a
            second; `done` comes last. A stream that closes before `done` can be opened again.
          content:
            text/event-stream:
              schema: {type: string}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/history:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getHistory
      tags: [results]
      summary: SMI and the losses at each epoch so far
      parameters:
        - name: after
          in: query
          description: Leaves out the epochs up to this one.
          schema: {type: integer, minimum: 0}
          x-go-type-skip-optional-pointer: false
        - name: points
          in: query
          description: Thins to about this many evenly spaced epochs, keeping the best and the last.
          schema: {type: integer, minimum: 1}
          x-go-type-skip-optional-pointer: false
      responses:
        "200":
          description: The epochs, in order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/History"}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/model:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getModel
      tags: [results]
      summary: The fitted model
      responses:
        "200":
          description: The model. 409 until the job has succeeded.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/sources:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getSources
      tags: [results]
      summary: The separated sources, samples × components
      description: 409 until the job has succeeded.
      parameters:
        - name: as_fitted
          in: query
          description: Gives the sources as the fit saw them, with drift filtered out and gaps and glitches bridged.
          schema: {type: boolean}
          x-go-type-skip-optional-pointer: false
        - $ref: "#/components/parameters/Format"
        - $ref: "#/components/parameters/Components"
        - $ref: "#/components/parameters/Start"
        - $ref: "#/components/parameters/Stop"
        - $ref: "#/components/parameters/Points"
      responses:
        "200": {$ref: "#/components/responses/Signals"}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/mixtures:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getMixtures
      tags: [results]
      summary: The input as it was read, in any state of the job
      parameters:
        - $ref: "#/components/parameters/Format"
        - $ref: "#/components/parameters/Start"
        - $ref: "#/components/parameters/Stop"
        - $ref: "#/components/parameters/Points"
      responses:
        "200": {$ref: "#/components/responses/Signals"}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/transform:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: transform
      tags: [results]
      summary: The sources of new data
      description: Channels are matched to the model by name where both have names.
      parameters:
        - $ref: "#/components/parameters/Format"
        - $ref: "#/components/parameters/Components"
        - $ref: "#/components/parameters/Start"
        - $ref: "#/components/parameters/Stop"
        - $ref: "#/components/parameters/Points"
        - $ref: "#/components/parameters/Layout"
        - $ref: "#/components/parameters/Channels"
        - $ref: "#/components/parameters/SampleRate"
      requestBody: {$ref: "#/components/requestBodies/Upload"}
      responses:
        "200": {$ref: "#/components/responses/Signals"}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/reconstruction:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getReconstruction
      tags: [results]
      summary: The input with components removed
      description: With neither `exclude` nor `keep` it is the input. Columns that were set aside come back.
      parameters:
        - $ref: "#/components/parameters/Format"
        - $ref: "#/components/parameters/Exclude"
        - $ref: "#/components/parameters/Keep"
        - $ref: "#/components/parameters/Start"
        - $ref: "#/components/parameters/Stop"
        - $ref: "#/components/parameters/Points"
      responses:
        "200": {$ref: "#/components/responses/Signals"}
        default: {$ref: "#/components/responses/Refused"}
    post:
      operationId: reconstruct
      tags: [results]
      summary: New data with components removed
      parameters:
        - $ref: "#/components/parameters/Format"
        - $ref: "#/components/parameters/Exclude"
        - $ref: "#/components/parameters/Keep"
        - $ref: "#/components/parameters/Start"
        - $ref: "#/components/parameters/Stop"
        - $ref: "#/components/parameters/Points"
        - $ref: "#/components/parameters/Layout"
        - $ref: "#/components/parameters/Channels"
        - $ref: "#/components/parameters/SampleRate"
      requestBody: {$ref: "#/components/requestBodies/Upload"}
      responses:
        "200": {$ref: "#/components/responses/Signals"}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/components:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getComponents
      tags: [results]
      summary: What each component looks like, as figures
      responses:
        "200":
          description: The components, in the order of the sources.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ComponentList"}
        default: {$ref: "#/components/responses/Refused"}

  /jobs/{id}/plot:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getPlot
      tags: [results]
      summary: A picture of the sources, the components or the training
      parameters:
        - name: kind
          in: query
          schema: {type: string, enum: [sources, mixtures, components, history], default: sources, x-go-type: string}
          x-go-type-skip-optional-pointer: false
        - name: format
          in: query
          description: Without it, `Accept` decides, and then PNG.
          schema: {type: string, enum: [png, svg], x-go-type: string}
          x-go-type-skip-optional-pointer: false
        - $ref: "#/components/parameters/Components"
        - $ref: "#/components/parameters/Start"
        - $ref: "#/components/parameters/Stop"
      responses:
        "200":
          description: The picture.
          content:
            image/png:
              schema: {type: string, format: binary}
            image/svg+xml:
              schema: {type: string, format: binary}
        default: {$ref: "#/components/responses/Refused"}

  /inspect:
    post:
      operationId: inspect
      tags: [jobs]
      summary: See how a file would be read
      description: Stores nothing. It takes a job's parameters, and refuses only faulty ones and what cannot be decoded.
      parameters: [{$ref: "#/components/parameters/JobQuery"}]
      requestBody: {$ref: "#/components/requestBodies/Upload"}
      responses:
        "200":
          description: How the file was read.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Inspection"}
        default: {$ref: "#/components/responses/Refused"}

  /algorithms:
    get:
      operationId: listAlgorithms
      tags: [service]
      summary: The methods and their parameters
      security: []
      responses:
        "200":
          description: The catalogue.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Catalogue"}
        default: {$ref: "#/components/responses/Refused"}

  /example:
    get:
      operationId: getExample
      tags: [service]
      summary: A generated recording to try
      parameters:
        - name: name
          in: query
          description: "`voices` (the default), `eeg`, `ecg` or `waves`. Each has a usual format."
          schema: {type: string}
          x-go-type-skip-optional-pointer: false
        - $ref: "#/components/parameters/Format"
      responses:
        "200": {$ref: "#/components/responses/Signals"}
        default: {$ref: "#/components/responses/Refused"}

  /healthz:
    get:
      operationId: getHealth
      tags: [service]
      summary: Whether the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Fine"}
        default: {$ref: "#/components/responses/Refused"}

  /readyz:
    get:
      operationId: getReadiness
      tags: [service]
      summary: Whether it can take jobs
      description: 503 while it shuts down, or cannot reach its database or its blobs.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Fine"}
        default: {$ref: "#/components/responses/Refused"}

  /metrics:
    get:
      operationId: getMetrics
      tags: [service]
      summary: Metrics for Prometheus
      security: []
      responses:
        "200": {$ref: "#/components/responses/Fine"}
        default: {$ref: "#/components/responses/Refused"}

components:
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
      description: Needed when the server has API keys. Each key sees only its own jobs.

  parameters:
    ID:
      name: id
      in: path
      required: true
      schema: {type: string}
    JobQuery:
      name: params
      in: query
      style: form
      explode: true
      description: The job's parameters, each as a query parameter of its own.
      schema: {$ref: "#/components/schemas/Params"}
    Prefer:
      name: Prefer
      in: header
      description: "`wait=N` holds the answer until the job ends, for up to N seconds (60 at most). Hanging up never cancels."
      schema: {type: string}
      x-go-type-skip-optional-pointer: false
    Format:
      name: format
      in: query
      description: Without it, `Accept` decides, and then CSV.
      schema: {type: string, enum: [csv, json, npy, wav, edf, bdf], x-go-type: string}
      x-go-type-skip-optional-pointer: false
    Layout:
      name: layout
      in: query
      schema: {type: string, enum: [samples_by_channels, channels_by_samples], x-go-type: string}
      x-go-type-skip-optional-pointer: false
    Channels:
      name: channels
      in: query
      description: |
        The columns that stand for the model's channels, by name or number, separated by commas. List them in the
        model's order, unless they bear its names.
      schema: {type: string}
      x-go-type-skip-optional-pointer: false
    SampleRate:
      name: sample_rate
      in: query
      description: In hertz. Overrides the file's. Data that states none has the job's.
      schema: {type: number, format: double}
      x-go-type-skip-optional-pointer: false
    Components:
      name: components
      in: query
      description: Picks components, in this order.
      explode: false
      schema: {$ref: "#/components/schemas/Indices"}
    Exclude:
      name: exclude
      in: query
      description: The components to remove.
      explode: false
      schema: {$ref: "#/components/schemas/Indices"}
    Keep:
      name: keep
      in: query
      description: Removes every component but these.
      explode: false
      schema: {$ref: "#/components/schemas/Indices"}
    Start:
      name: start
      in: query
      description: The first row.
      schema: {type: integer, minimum: 0}
      x-go-type-skip-optional-pointer: false
    Stop:
      name: stop
      in: query
      description: The row after the last.
      schema: {type: integer, minimum: 1}
      x-go-type-skip-optional-pointer: false
    Points:
      name: points
      in: query
      description: Thins to at most this many rows for drawing, keeping each span's least and greatest value.
      schema: {type: integer, minimum: 2}
      x-go-type-skip-optional-pointer: false

  requestBodies:
    Upload:
      description: |
        Delimited text, JSON, NPY, WAV, FLAC, EDF or BDF, gzipped or not. A raw body's format is told from its
        bytes, whatever its Content-Type. A form or a JSON object may carry the parameters beside the data.
      content:
        application/octet-stream:
          schema: {type: string, format: binary}
        multipart/form-data:
          schema:
            type: object
            properties:
              file:
                description: One recording, or one mono file for each microphone.
                type: array
                items: {type: string, format: binary}
            additionalProperties: true
        application/json:
          schema: {$ref: "#/components/schemas/Document"}

  responses:
    TheJob:
      description: The job.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    Signals:
      description: Samples as rows. CSV has one header row. A missing value is empty in CSV and null in JSON.
      content:
        text/csv:
          schema: {type: string}
        application/json:
          schema: {$ref: "#/components/schemas/Table"}
        application/x-npy:
          schema: {type: string, format: binary}
        audio/wav:
          schema: {type: string, format: binary}
        application/bdf:
          schema: {type: string, format: binary}
        application/edf:
          schema: {type: string, format: binary}
    Fine:
      description: All is well.
      content:
        text/plain:
          schema: {type: string}
    Refused:
      description: |
        400 malformed; 401 no valid API key; 403 another site or host; 404; 408 too slow; 409 the job has not
        succeeded; 413 too large; 415 unknown format; 422 unusable data or parameters; 429 and 503 with
        `Retry-After`; 500; 507 the disk is full.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}

  schemas:
    Status:
      type: string
      enum: [queued, running, succeeded, failed, canceled]

    Params:
      description: The common parameters. `GET /algorithms` lists each method's own. An unknown one is refused.
      type: object
      x-go-type: map[string]any
      properties:
        algorithm: {type: string, description: "`auto` by default. `GET /algorithms` lists the others."}
        seed: {type: integer, description: 0 by default. The same input and parameters give the same model.}
        n_components: {type: integer, description: By default as many as the data's rank.}
        max_epochs: {type: integer, maximum: 1000000}
        patience: {type: integer, description: Epochs without a fall in SMI before stopping. 0 turns early stopping off.}
        preset: {type: string, description: "`paper` follows the method's published recipe."}
        mixing: {type: string, description: "`instantaneous`, `convolutive` or `post-nonlinear`. By default the data decides."}
        window: {type: integer, description: "For convolutive mixing: a power of two, in samples. By default the data decides."}
        reference: {type: integer, description: "For convolutive mixing: the channel as which the sources are heard."}
        layout: {type: string, enum: [samples_by_channels, channels_by_samples]}
        channels:
          description: The channels to separate, by name or number. Separated by commas in a query or form.
          type: array
          items: {}
        sample_rate: {type: number, description: In hertz. Overrides the file's.}
        highpass: {type: number, description: In hertz. Filters the copy that is fitted; 0 turns the filter off.}
        from_job: {type: string, description: Fits this earlier job's upload again. Deleting either job leaves the other whole.}
      additionalProperties: true
      example: {algorithm: auto}

    Job:
      type: object
      required: [id, status, algorithm, params, input, progress, warnings, created_at]
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        name: {type: string, description: "The name of the uploaded file, if it came in a form."}
        algorithm: {type: string}
        params: {$ref: "#/components/schemas/Params"}
        input: {$ref: "#/components/schemas/Input"}
        progress: {$ref: "#/components/schemas/Progress"}
        warnings:
          type: array
          items: {$ref: "#/components/schemas/Notice"}
        created_at: {type: string, format: date-time}
        started_at: {type: string, format: date-time, description: When a worker took it., x-go-type-skip-optional-pointer: false}
        finished_at: {type: string, format: date-time, x-go-type-skip-optional-pointer: false}
        error:
          allOf: [{$ref: "#/components/schemas/Notice"}]
          x-go-type-skip-optional-pointer: false
        result:
          allOf: [{$ref: "#/components/schemas/Result"}]
          x-go-type-skip-optional-pointer: false

    JobPage:
      type: object
      required: [jobs]
      properties:
        jobs:
          type: array
          items: {$ref: "#/components/schemas/Job"}
        next_cursor: {type: string, description: Absent on the last page.}

    Input:
      type: object
      required: [format, samples, channels, channel_names, set_aside]
      properties:
        format: {type: string}
        samples: {type: integer}
        channels: {type: integer, description: "Every numeric column, set aside or not."}
        channel_names:
          type: array
          items: {type: string}
        sample_rate: {type: number, format: double, nullable: true, description: "In hertz, if known."}
        set_aside:
          type: array
          items: {$ref: "#/components/schemas/SetAside"}

    SetAside:
      description: A column that is left out of the fit.
      type: object
      required: [name, reason]
      properties:
        channel: {type: integer, description: Its number among the numeric columns., x-go-type-skip-optional-pointer: false}
        name: {type: string}
        reason: {type: string}

    Inspection:
      allOf:
        - $ref: "#/components/schemas/Input"
        - type: object
          required: [preview]
          properties:
            preview: {$ref: "#/components/schemas/Rows"}
            warnings:
              type: array
              items: {$ref: "#/components/schemas/Notice"}
            refusal: {type: string, description: "Why the data cannot be separated, if so."}

    Progress:
      type: object
      required: [epoch]
      properties:
        epoch: {type: integer, description: 0 until the first epoch ends.}
        max_epochs: {type: integer}
        best_epoch: {type: integer}
        smi: {type: number, format: double}

    Result:
      type: object
      required: [n_components, converged, stop_reason, epochs, best_epoch, smi]
      properties:
        n_components: {type: integer}
        converged: {type: boolean}
        stop_reason: {type: string, enum: [smi_plateau, tolerance, max_epochs, time_limit], x-go-type: string}
        epochs: {type: integer}
        best_epoch: {type: integer}
        smi: {type: number, format: double, description: "Shifted mutual information of the model, in nats. Lower is better."}

    Notice:
      description: A warning, or the reason why a job failed.
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}

    History:
      type: object
      required: [epochs]
      properties:
        epochs:
          type: array
          items:
            description: One epoch, with the method's losses as further members.
            type: object
            x-go-type: map[string]float64
            required: [epoch, smi]
            properties:
              epoch: {type: integer}
              smi: {type: number, nullable: true}
            additionalProperties: {type: number, nullable: true}

    Model:
      description: |
        - `instantaneous`: sources = (x − mean) · unmixingᵀ. `mixing` is channels × components.
        - `post-nonlinear`: sources = (maps(x) − mean) · unmixingᵀ.
        - `convolutive`: sources = ISTFT(bins · STFT(x − mean)), with the taper sin(π(i + ½)/window). `bins` is
          components × channels. `patterns` is channels × components, and says how each source shows in each
          channel; `gains` holds their root mean squares. With as many components as channels, `patterns` is the inverse
          of `bins` and is left out.
      type: object
      required: [kind, channel_names, mean]
      properties:
        kind: {type: string, enum: [instantaneous, post-nonlinear, convolutive], x-go-type: string}
        channel_names:
          type: array
          items: {type: string}
        mean: {$ref: "#/components/schemas/Vector"}
        unmixing: {$ref: "#/components/schemas/Matrix"}
        mixing: {$ref: "#/components/schemas/Matrix"}
        maps:
          description: A rising table for each channel, straight between its points and beyond its ends.
          type: array
          items:
            type: object
            required: [x, "y"]
            properties:
              x: {$ref: "#/components/schemas/Vector"}
              "y": {$ref: "#/components/schemas/Vector"}
        window: {type: integer, description: In samples.}
        hop: {type: integer, description: In samples.}
        reference: {type: integer, description: The sources are as this one of `channel_names` hears them.}
        sample_rate: {type: number, format: double, description: "In hertz. A convolutive model holds only for data at this rate."}
        bins: {$ref: "#/components/schemas/Bins"}
        patterns: {$ref: "#/components/schemas/Bins"}
        gains: {$ref: "#/components/schemas/Matrix"}

    Bins:
      description: A complex matrix for each of window/2 + 1 frequencies. Each entry is [real, imaginary].
      type: array
      items:
        type: array
        items: {$ref: "#/components/schemas/Matrix"}

    ComponentList:
      type: object
      required: [components]
      properties:
        components:
          type: array
          items: {$ref: "#/components/schemas/Component"}

    Component:
      description: One source, on the data as the fit saw it, without drift, gaps and glitches.
      type: object
      required: [index, name, variance_share, kurtosis, skewness, peak_frequency, spectrum, histogram, weights]
      properties:
        index: {type: integer}
        name: {type: string}
        variance_share: {type: number, format: double, description: "Of all used channels, from 0 to 1."}
        kurtosis: {type: number, format: double, description: "Excess, so 0 for a Gaussian."}
        skewness: {type: number, format: double}
        peak_frequency: {type: number, format: double, description: "In hertz, or with no sample rate in cycles a sample."}
        spectrum:
          type: object
          required: [frequencies, power]
          properties:
            frequencies: {$ref: "#/components/schemas/Vector"}
            power: {$ref: "#/components/schemas/Vector"}
        histogram:
          type: object
          required: [edges, counts]
          properties:
            edges: {$ref: "#/components/schemas/Vector"}
            counts: {type: array, items: {type: integer}}
        weights:
          description: How strongly it shows in each channel.
          type: array
          items:
            type: object
            required: [channel, weight]
            properties:
              channel: {type: string}
              weight: {type: number, format: double}

    Catalogue:
      type: object
      required: [params, algorithms]
      properties:
        params:
          description: The parameters that every method takes.
          type: array
          items: {$ref: "#/components/schemas/Param"}
        algorithms:
          type: array
          items: {$ref: "#/components/schemas/Algorithm"}

    Algorithm:
      type: object
      required: [name, summary]
      properties:
        name: {type: string}
        summary: {type: string}
        mixing:
          type: array
          items: {type: string}
        params:
          type: array
          nullable: true
          items: {$ref: "#/components/schemas/Param"}

    Param:
      type: object
      required: [name, type, help]
      properties:
        name: {type: string}
        type: {type: string, enum: [integer, number, boolean, string, list], x-go-type: string}
        default: {nullable: true}
        min: {type: number, format: double, x-go-type-skip-optional-pointer: false}
        max: {type: number, format: double, x-go-type-skip-optional-pointer: false}
        choices:
          type: array
          items: {type: string}
        help: {type: string}

    Table:
      type: object
      required: [channel_names, data]
      properties:
        channel_names:
          type: array
          items: {type: string}
        sample_rate: {type: number, format: double, nullable: true}
        data: {$ref: "#/components/schemas/Rows"}

    Document:
      type: object
      required: [data]
      properties:
        data: {$ref: "#/components/schemas/Rows"}
        channel_names:
          type: array
          items: {type: string}
      additionalProperties: true

    Rows:
      type: array
      items:
        type: array
        items: {type: number, format: double, nullable: true}
    Matrix:
      type: array
      items: {$ref: "#/components/schemas/Vector"}
    Vector:
      type: array
      items: {type: number, format: double}
    Indices:
      type: array
      items: {type: integer, minimum: 0}

    Problem:
      type: object
      required: [title, status, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: The cause and the cure.}
        request_id: {type: string, description: Finds the request in the server's log.}
