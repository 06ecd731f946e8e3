"""The papers' equations and algorithms, in plain numpy, for one study at a time.

Modules lend only their weights. None of their methods is called.
"""

import numpy as np

BOS, EOS, UNKNOWN = 0, 1, 2


def array(tensor):
    return tensor.detach().double().numpy()


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def linear(layer, x):
    return array(layer.weight) @ x + (0 if layer.bias is None else array(layer.bias))


def lstm_step(lstm, x, hidden, memory):
    w_x, w_h, b_x, b_h = map(array, lstm.parameters())
    enter, forget, candidate, leave = np.split(w_x @ x + b_x + w_h @ hidden + b_h, 4)
    memory = sigmoid(forget) * memory + sigmoid(enter) * np.tanh(candidate)
    return sigmoid(leave) * np.tanh(memory), memory


def attend(attention, probabilities, hidden):
    """Eq. 4."""
    embeddings = array(attention.embeddings)
    evidence = embeddings @ linear(attention.from_probabilities, probabilities)
    inner = np.tanh(evidence + linear(attention.from_hidden, hidden))
    return embeddings.T @ softmax(linear(attention.to_scores, inner))


def attention_scores(attention, keys, query):
    """Additive attention, before its softmax."""
    shift = linear(attention.from_query, query)
    return np.array([linear(attention.to_score, np.tanh(key + shift)).item() for key in keys])


def attend_over(attention, items, query):
    keys = [linear(attention.to_keys, item) for item in items]
    return softmax(attention_scores(attention, keys, query)) @ items


def sentinel_outputs(net, start, regions, inputs):
    """AdaAtt: the vector that predicts each next word."""
    hidden, memory = np.split(start, 2)
    for embedded in inputs:
        x = embedded + linear(net.from_image, start)
        gate = sigmoid(linear(net.to_gate, np.r_[x, hidden]))
        hidden, memory = lstm_step(net.cell, x, hidden, memory)
        sentinel = gate * np.tanh(memory)
        keys = [linear(net.attention.to_keys, region) for region in regions]
        scores = attention_scores(
            net.attention, [*keys, linear(net.to_sentinel_key, sentinel)], hidden
        )
        yield softmax(scores) @ np.vstack([regions, sentinel]) + hidden


def plain_outputs(net, start, regions, inputs):
    """CNN-RNN: `start` is the first state, and is not read again."""
    hidden, memory = np.split(start, 2)
    for embedded in inputs:
        hidden, memory = lstm_step(net.cell, embedded, hidden, memory)
        yield hidden


def cross_entropy(net, outputs, start, regions, tokens):
    """Of `tokens`, where `outputs` is a word cell such as the two above."""
    inputs = array(net.embedding.weight)[[BOS, *tokens[:-1]]]
    steps = zip(outputs(net, start, regions, inputs), tokens, strict=True)
    return -sum(np.log(softmax(linear(net.to_logits, vector))[token]) for vector, token in steps)


def topics(decoder, encoding, study):
    """Algorithm 1, without end: each step's topic and stop probability."""
    net = decoder.sentences
    hidden, memory = np.split(array(encoding.visual[study]), 2)
    while True:
        attended = attend(net.attention, array(encoding.observations[study]), hidden)
        hidden, memory = lstm_step(net.cell, attended, hidden, memory)
        yield np.tanh(linear(net.to_topic, hidden)), sigmoid(linear(net.to_stop, hidden)).item()


def next_word(decoder, encoding, study, topic, words):
    """Algorithm 2, lines 1 to 6: the distribution of the word after `words`."""
    net = decoder.words
    hidden, memory = np.split(topic, 2)
    for previous in [BOS, *words]:
        attended = attend(net.attention, array(encoding.mesh[study]), hidden)
        embedded = array(net.embedding.weight[previous])
        step_input = linear(net.from_word, embedded) + linear(net.from_mesh, attended)
        hidden, memory = lstm_step(net.cell, step_input, hidden, memory)
    return softmax(linear(net.to_logits, hidden))


def word_policy(decoder, encoding, study, topic, words):
    """`next_word`, less what may not be written: special tokens and an empty sentence."""
    probabilities = next_word(decoder, encoding, study, topic, words)
    probabilities[[BOS, UNKNOWN] if words else [BOS, UNKNOWN, EOS]] = 0
    return probabilities / probabilities.sum()


def greedy_report(decoder, encoding, study):
    limits, report = decoder.settings, []
    for topic, stop in topics(decoder, encoding, study):
        words = []
        while len(words) < limits.max_words:
            word = word_policy(decoder, encoding, study, topic, words).argmax()
            if word == EOS:
                break
            words.append(int(word))
        report.append(words)
        if stop > limits.stop_threshold or len(report) == limits.max_sentences:
            break
    return report


def decision_probabilities(decoder, encoding, study, report):
    """Of each free choice that writes `report`: those of words and those of stops, by sentence."""
    limits, word_choices, stop_choices = decoder.settings, [], []
    steps = zip(report, topics(decoder, encoding, study), strict=False)
    for number, (words, (topic, stop)) in enumerate(steps, start=1):
        chosen = [*words, EOS][: limits.max_words]
        word_choices.append(
            [
                word_policy(decoder, encoding, study, topic, words[:t])[z]
                for t, z in enumerate(chosen)
            ]
        )
        free = number < limits.max_sentences
        stop_choices.append([stop if number == len(report) else 1 - stop] if free else [])
    return word_choices, stop_choices


def read(reader, report):
    """LSTM(X) of Eq. 8 and 9."""
    hidden = memory = np.zeros(reader.lstm.hidden_size)
    for sentence in report:
        for word in [*sentence, EOS]:
            embedded = array(reader.embedding.weight[word])
            hidden, memory = lstm_step(reader.lstm, embedded, hidden, memory)
    return hidden


def fluency(discriminators, report):
    """Eq. 8."""
    net = discriminators.fluency
    return sigmoid(linear(net.to_logit, read(net.reader, report))).item()


def accuracy(discriminators, report, labels):
    """Eq. 9."""
    net = discriminators.accuracy
    from_report = linear(net.from_report, read(net.reader, report))
    return sigmoid(
        linear(net.to_logit, linear(net.from_labels, array(labels)) * from_report)
    ).item()


def reward(discriminators, report, labels, weight):
    """Eq. 10."""
    fluent, accurate = fluency(discriminators, report), accuracy(discriminators, report, labels)
    return weight * fluent + (1 - weight) * accurate
