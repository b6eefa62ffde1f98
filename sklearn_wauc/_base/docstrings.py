"""The text on parameters and attributes that estimators share, written once."""

from inspect import cleandoc
from string import Template
from typing import TypeVar

_TEXT = {
    "supervised_weight": """
        supervised_weight : float in [0, 1], default=0.9
            The weight of ranking positives over negatives. The rest goes to ranking
            positives over unlabeled rows and those over negatives. It has no effect
            unless all three sets are present.""",
    "partial_fit": """
        A chunk may be one row or one class. Until two sets have been seen, every
        score is zero. A refused chunk changes nothing.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The new rows.
        y : array-like of shape (n_samples,)
            Their labels, coded as in `fit`.
        classes : array-like, default=None
            Optionally, the labels to expect; any other is then refused.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.

        Returns
        -------
        self
            The updated estimator.""",
    "needed_prior": """
        unlabeled_prior : float in [0, 1], default=None
            The share of positives among the unlabeled rows, which is needed if they
            stand in for one of the classes. Without it they are taken to be that
            class, with a warning. Beside both classes, they are not ranked.""",
    "score": """
        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The test rows.
        y : array-like
            Their labels, coded as in `fit`.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.

        Returns
        -------
        float
            Greater is better.""",
    "labels": """
        y : array-like of shape (n_samples,)
            +1 for positive, -1 for negative and 0 for unlabeled; or any two
            values, of which the greater is positive.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.""",
    "reviewed": """
        reviewed : array-like of shape (n_samples,), default=None
            True for rows that were labelled because a score picked them. They are
            compared only with each other, and otherwise count as unlabeled. Better,
            each row's chance of having been drawn, and 0 if it was not. Random verdicts
            then correct for positives that the earlier labels missed.""",
    "flagged": """
        flagged : array-like of shape (n_samples,), default=None
            True for rows that an earlier rule or process singled out, or the name of
            what did and a blank for the others. Rows are compared mainly within those
            kinds, so that the model does not just learn the rule.""",
    "time": """
        time : array-like of shape (n_samples,), default=None
            When each row arose, as dates or numbers. The held-out AUC is then a
            forecast, which takes a second fit. By default a date column is used for
            that if the forecast along it is clearly lower; ``False`` forbids it.""",
    "log_columns": """
        entity, time : str, default="entity" and "time"
            The columns that say whose event it is, and when it happened. Times may be
            dates or plain numbers.
        horizon : str, timedelta or float
            How far ahead a case counts, such as ``"90d"``; a number if times are.""",
    "log_rows": """
        every : str, timedelta, float or "auto", default="auto"
            The time between cut-offs. ``"auto"`` is half the horizon, or less in a
            short log.
        quiet : str, timedelta or float, default=None
            An entity with no event for so long is not ranked, until its next one.""",
    "log_reading": """
        earlier_cases : bool, default=False
            Whether an entity's earlier cases are part of its history. Every later call
            then needs ``cases``.
        encoder : TableEncoder, default=None
            Its settings say how to read cells, and its ``numbers``, ``categories``,
            ``dates``, ``texts`` and ``drop`` overrule the guesses in either table.""",
    "events": """
        events : data frame or list of dicts
            The log: a row for each event, in any order, with any further columns.""",
    "log_tables": """
        entities : data frame or list of dicts, default=None
            A row for each entity, with the column of ids and what does not change.
        cases : data frame or list of dicts, default=None
            The entity and time of each known case.""",
    "as_of": """
        as_of : date, str or float, default=None
            Today; by default the last event's time. Nothing later is used.""",
    "batch_events": """
        events : EventLog, default=None
            For an event log, its further tables and settings.""",
    "known_at": """
        known_at : array-like of shape (n_samples,), default=None
            With ``time``: when each label became known, or blank where nothing was
            heard. The forecast learns only from labels known by then, folds are
            stretches of time, and rows too recent to have an outcome are left open.""",
    "figure_attributes": """
        held_out_interval_ : (float, float)
            Its 95% interval. With ``time``, that is for the AUC of the next period.
        held_out_basis_ : str
            In plain words, what it was measured against and what would make it wrong.
        periods_ : list of dict, or None
            With ``time``, the ``start``, ``end``, ``n_rows``, ``n_positives``, ``auc``,
            ``low`` and ``high`` of each period that was forecast. `held_out_auc_` is
            then their mean.""",
    "forecast_scores": """
        forecast_scores_ : ndarray of shape (n_samples,), or None
            With ``time``, each row's score from a model of earlier periods; NaN for the
            earlier half of the rows.""",
    "prior_argument": """
        unlabeled_prior : float in [0, 1] or "auto", default=None
            The share of positives among the unlabeled training rows, if you know it.
            Otherwise it is estimated. But if y held only 0 and 1, they are taken as
            two plain classes unless this is ``"auto"``.""",
    "findings": """
        findings_ : list of dict
            What fitting found in the data and allowed for. Each has a ``kind``, a
            ``column`` or None, a ``value`` and a ``message``; see :doc:`/trust`.""",
    "prior_attributes": """
        unlabeled_prior_interval_ : (float, float) or None
            A 95% interval of an estimated prior, if the labelled rows are a random
            sample of their class. An end that the labels cannot bound is 0 or 1.""",
    "scales": """
        column_scales_ : ndarray of shape (n_features,)
            For a linear model with an automatic penalty: ``alpha_`` applies to the
            columns times these factors, so that their units do not matter.""",
    "bags": """
        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.
        bags : array-like of shape (n_samples,) or (n_samples, 2)
            Their bag ids, or a y of [bag label, bag id].""",
    "groups": """
        groups : array-like of shape (n_samples,), default=None
            Rows with the same value, such as one customer's, stay in one fold. A row
            with None, NaN or a blank is a group of its own. By default they are sought
            in the table; ``False`` says that there are none.""",
    "rows": """
        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, with the columns that `fit` was given.""",
    "members": """
        members : list or "auto", default="auto"
            The models to blend: any of ``"linear"``, ``"additive"``, ``"kernel"``,
            ``"forest"``, ``"boosted"``, ``"histogram"``, ``"wide"``, ``"ngrams"``,
            ``"vectors"`` and ``"novelty"``, rankers of this package, and classifiers.
            ``"auto"`` chooses by the table's size and its kinds of column, as
            :doc:`/raw_tables` tells. `members_` lists those that were fitted.
        encoder : transformer, "auto" or None, default="auto"
            Turns X into numbers, which may be NaN. ``"auto"`` is
            :class:`~sklearn_wauc.preprocessing.TableEncoder`, except for a matrix of
            numbers. ``None`` takes X as it is.
        embedder : str, path or transformer, default=None
            Also reads free text as vectors: the name or folder of a
            sentence-transformers model, which needs the extra ``text``, or any
            transformer of texts. See :doc:`/text`.
        cv : int, splitter, iterable of splits or "auto", default="auto"
            The folds. With a number they are stratified, and keep together the rows of
            each of ``groups`` and the copies of a row. ``"auto"`` is 4, or 2 with over
            20,000 rows to compare and 500 of the rarer kind.""",
    "blend_effort": """
        max_samples : int, default=200000
            The most rows to fit on. Past it, the large sets are sampled and the rare
            ones kept whole. All rows are scored.
        n_jobs : int, default=None
            Threads. ``None`` takes as many as BLAS may use, and -1 all processors. The
            model does not depend on it.
        random_state : int, RandomState or None, default=0
            Seeds the folds, the landmarks and the trees.
        verbose : int, default=0
            If positive, print progress.""",
    "monotonic_cst": """
        monotonic_cst : dict or array-like of int, default=None
            1 for a column of numbers with which the score must never fall, and -1 for
            one with which it must never rise: by name, or with a 0 for each other
            column. It holds exactly, while the other cells stay as they are.""",
    "blend_attributes": """
        members_ : list
            The name of each built-in member, or the fitted estimator.
        weights_ : ndarray of shape (n_members,)
            Their weights in the blend, which sum to 1.
        member_aucs_ : ndarray of shape (n_members,)
            The held-out AUC of each alone.
        held_out_scores_ : ndarray of shape (n_samples,)
            Each training row's score from models, and weights, that did not see its
            label. It is NaN for a row that `cv` trains on but never tests.
        encoder_ : transformer or None
            The fitted encoder.
        n_splits_ : int
            The number of folds used.
        n_samples_fit_ : int
            The number of rows fitted on.
        intercept_ : ndarray of shape (1,)
            Puts zero midway between the highest and lowest sets' mean scores.
        classes_ : ndarray of shape (2,)
            The labels of the lowest and the highest set; for unlabeled sets, -1 and 1.
        findings_ : list of dict
            What fitting found in the data and allowed for. Each has a ``kind``, a
            ``column`` or None, a ``value`` and a ``message``; see :doc:`/trust`.
        n_features_in_ : int
            The number of columns seen in fitting.
        feature_names_in_ : ndarray of shape (n_features,)
            Their names, if X had text names.""",
    "half_life": """
        half_life : float, default=None
            For a drifting stream: a row's weight halves once this many more rows
            have followed it. ``None`` forgets nothing.""",
    "stream": """
        alpha : float >= 0 or "auto", default="auto"
            The penalty, on standardised columns. ``"auto"`` falls as rows arrive.
        supervised_weight : float in [0, 1], default=0.9
            As for :class:`SAMULT`.
        step_size : float, default=1.0
            A factor on the step, which already adapts to the data.""",
    "stream_attributes": """
        classes_ : ndarray of shape (2,)
            The labels of the lowest and the highest set so far.
        findings_ : list of dict
            What fitting found in the data and allowed for. Each has a ``kind``, a
            ``column`` or None, a ``value`` and a ``message``; see :doc:`/trust`.
        n_features_in_ : int
            The number of columns seen in fitting.
        feature_names_in_ : ndarray of shape (n_features,)
            Their names, if X had text names.""",
    "loss": """
        loss : str or Loss, default="auto"
            ``"square"``, ``"exponential"``, ``"unhinged"``, ``"hinge"``,
            ``"squared_hinge"``, ``"ramp"``, ``"barrier_hinge"``, ``"logistic"``,
            ``"sigmoid"`` or your own :class:`~sklearn_wauc.losses.Loss`. ``"auto"``
            is ``"sigmoid"`` for a linear model of up to 2,048 columns with
            ``alpha="auto"``; otherwise, and for unlabeled sets, ``"square"``.""",
    "penalty": """
        penalty : {"adaptive", "l2"}, default="adaptive"
            ``"l2"`` is ``alpha * ||w||^2``. ``"adaptive"`` ignores the columns'
            units, and goes easier on columns that separate the sets and on
            directions in which all rows vary. Kernel models always use ``"l2"``.
        alpha : float >= 0 or "auto", default="auto"
            The penalty's strength. ``"auto"`` averages the solutions at many
            strengths, by how well each would rank held-out rows.
        damp_outliers : bool or "auto", default="auto"
            Whether to weigh down training rows with a wildly stray value, in a
            linear model of up to 2,048 columns. ``"auto"`` does so if
            ``alpha="auto"``.""",
    "kernel": """
        kernel : str or callable, default="linear"
            ``"linear"``, ``"rbf"``, ``"laplacian"``, ``"poly"``, ``"precomputed"``
            (X holds each row's kernel with every training row), or a function of
            two matrices that returns the matrix of their rows' kernels.
        gamma : float, "scale" or "auto", default="scale"
            The kernel's coefficient. ``"scale"`` is ``1 / (n_features * X.var())``
            and ``"auto"`` is ``1 / n_features``. Stray values and large offsets do
            not count in that variance.
        degree : int, default=3
            The degree of the polynomial kernel.
        coef0 : float, default=1.0
            The constant of the polynomial kernel.
        n_components : int, "auto" or None, default="auto"
            How many training rows a kernel model is built on: exact if all
            (``None``), otherwise a Nystroem approximation. ``"auto"`` is 1,500,
            though ``WSAUC`` may stop at 500 if they rank as 250 do.""",
    "random_state": """
        random_state : int, RandomState or None, default=None
            Seeds the random choices, such as a kernel's landmarks.""",
    "learner_attributes": """
        loss_ : str or Loss
            The loss used.
        alpha_ : float
            The penalty used; if solutions were averaged, their typical one.""",
    "kernel_attributes": """
        dual_coef_ : ndarray of shape (1, n_landmarks)
            For a kernel model, in place of `coef_`: the weights of the landmarks.
        landmark_indices_ : ndarray of shape (n_landmarks,)
            For a kernel model: the training rows that are its landmarks. A saved model
            holds those rows as they are.
        n_components_ : int
            For a kernel model: their number.
        gamma_ : float
            For a built-in kernel: the coefficient used.""",
    "iteration": """
        max_iter : int, default=1000
            The most steps of an iterative solver. Closed forms take one.
        tol : float, default=1e-4
            An iterative solver stops once its gradient has shrunk by this factor.""",
    "network": """
        module : torch.nn.Module or callable, default=None
            The network, which is copied with its weights; or a function of
            ``(input_shape, n_outputs)`` that builds one. By default a perceptron
            with two hidden layers. X may have more than two axes, as images do.
        scale : bool, default=True
            Whether to standardise X before the network: each column of a table, or
            all pixels alike.
        optimizer : {"adam", "pesg", "pesg_adagrad"}, default="adam"
            AdamW, or :class:`PESG` with a stage every three epochs.
        learning_rate : float or "auto", default="auto"
            The step. ``"auto"`` is 0.001, 0.1 and 0.02 for those optimizers.
        alpha : float >= 0 or "auto", default="auto"
            The weight decay. ``"auto"`` is 1 for AdamW and 0.0001 for PESG. Lower
            it for a pretrained network.
        batch_size : int or "auto", default="auto"
            Rows in a step. ``"auto"`` is a sixteenth of them, from 32 to 256.
        max_iter : int, default=100
            The most epochs, those of the warm-up included.
        warm_up : int, default=2
            Epochs on the plain AUC before any trimming, weighting or attack. The
            last epoch is never one of them.
        compositional : bool, default=False
            Whether a cross-entropy step comes before each AUC step.
        early_stopping : bool, default=True
            Whether to hold rows out, stop once their AUC stops rising, and keep the
            best epoch. It needs five held-out rows or bags at each end of the order.
        validation_fraction : float in (0, 1), default=0.1
            The share of each set to hold out.
        n_iter_no_change : int, default=10
            The epochs to wait for a rise.
        tol : float, default=1e-4
            The least rise that counts.
        device : str or torch.device, default="cpu"
            Where to compute, such as ``"cuda"``. Rows go there a batch at a time.
        random_state : int, RandomState or None, default=None
            Seeds the first weights, the batches, dropout and the held-out rows.
        verbose : int, default=0
            If positive, print each epoch's loss and validation AUC.""",
    "network_attributes": """
        module_ : torch.nn.Module
            The scaling and the trained network, on the CPU.
        intercept_ : ndarray of shape (1,)
            Puts zero midway between the highest and lowest sets' mean scores.
        history_ : dict of lists
            For each epoch, the mean primal ``"loss"`` and the ``"validation_auc"``.
        best_epoch_ : int
            The epoch kept, counted from 1.
        n_iter_ : int
            The epochs run.
        learning_rate_, alpha_, batch_size_
            The values used.
        classes_ : ndarray of shape (2,)
            The labels of the lowest and the highest set; for unlabeled sets, -1 and 1.
        input_shape_ : tuple of int
            The shape of a row of X.
        findings_ : list of dict
            What fitting found in the data and allowed for. Each has a ``kind``, a
            ``column`` or None, a ``value`` and a ``message``; see :doc:`/trust`.
        n_features_in_ : int
            The number of values in it.
        feature_names_in_ : ndarray of shape (n_features,)
            Their names, if X had text names.""",
    "n_jobs": """
        n_jobs : int, default=None
            Threads over blocks of rows. ``None`` takes as many as BLAS may use, and
            -1 all processors. The model does not depend on it.""",
    "verbose": """
        verbose : int, default=0
            If positive, print progress.""",
    "attributes": """
        coef_ : ndarray of shape (1, n_features)
            The weights of the features.
        intercept_ : ndarray of shape (1,)
            Puts zero midway between the highest and lowest sets' mean scores.
        classes_ : ndarray of shape (2,)
            The labels of the lowest and the highest set; for unlabeled sets, -1 and 1.
        n_iter_ : int
            The steps that the solver took.
        findings_ : list of dict
            What fitting found in the data and allowed for. Each has a ``kind``, a
            ``column`` or None, a ``value`` and a ``message``; see :doc:`/trust`.
        n_features_in_ : int
            The number of columns seen in fitting.
        feature_names_in_ : ndarray of shape (n_features,)
            Their names, if X had text names.""",
}


_TEXT["batch_model"] = """
    model : estimator, str or path-like
        A model that was fitted on named columns, or its file.
    data : str, path-like or data frame
        The table."""
_TEXT["batch_options"] = """
    in_sample : bool, default=False
        On the very table of training, whether to use the model's own scores, which
        flatter it, in place of the held-out ones.
    outcome : str, default=None
        For a model of several classes, the one to rank (``--class``).
    free_text : str, default=()
        For a pipeline that was fitted on bare texts, their column.
    embedder : str or path-like, default=None
        Where the model's embedder is now.
    options : FileOptions, default=None
        How to read the files."""
_TEXT["batch_output"] = """
    id : str or list of str, default=()
        The columns to write in place of the model's own id columns.
    keep : str or list of str, default=()
        Further columns to write.
    background : str, path-like or data frame, default=None
        Typical rows for the reasons to compare with. A model with a
        :class:`~sklearn_wauc.preprocessing.TableEncoder` has its own."""
_TEXT["reviewed_score"] = _TEXT["score"].replace(
    "\n\n        Returns",
    """
        reviewed : array-like of bool of shape (n_samples,), default=None
            Rows whose labels came from a review, and so count as unlabeled.

        Returns""",
)

Documented = TypeVar("Documented")


def shared_docs(item: Documented) -> Documented:
    """Replace each ``$name`` line of a docstring with the shared text."""
    if item.__doc__:
        text = {name: cleandoc(lines) for name, lines in _TEXT.items()}
        item.__doc__ = Template(cleandoc(item.__doc__)).substitute(text)
    return item
